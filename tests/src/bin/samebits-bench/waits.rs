//! What users wait for beside the kernels: a first run, large input, and large output.

use crate::{Bench, Figure, orbits, process};
use anyhow::{Context, Result};
use samebits::files::Output;
use samebits::raster::{self, Crs, Format, Grid};
use samebits_tests::{Random, shared_folder, world_stations};
use std::fmt::Write;
use std::fs;
use std::path::Path;

/// The active catalogue ten times over, under new numbers.
fn write_catalogue(folder: &Path) -> Result<()> {
    const LEADS: &[u8] = b"0123456789ABCDEFGHJKLMNPQRSTUVWXYZ";
    let active = fs::read_to_string(shared_folder().join("orbits/data/active.tle"))?;
    let mut text = String::new();
    for (index, line) in (0..10).flat_map(|_| active.lines()).enumerate() {
        let number = index / 3 + 1;
        let lead = *LEADS.get(number / 10_000).context("too many sets")? as char;
        match index % 3 {
            0 => writeln!(text, "{line}")?,
            _ => writeln!(text, "{}{lead}{:04}{}", &line[..2], number % 10_000, &line[7..])?,
        }
    }
    Ok(fs::write(folder.join("large.tle"), text)?)
}

fn write_dem(folder: &Path, format: Format) -> Result<()> {
    let grid =
        Grid { columns: 5000, rows: 4000, west: 0.0, south: 0.0, cell: 10.0, crs: Crs::default() };
    let mut random = Random(1);
    let altitude =
        |cell: usize| ((cell / 5000) as f64 * 50.0 + random.between(0.0, 300.0)).round() / 100.0;
    let values: Vec<f64> = (0..grid.len()).map(altitude).collect();
    Output::finish_all(raster::write(&grid, &values, format, &folder.join("large"))?)?;
    let vent = "[[vent]]\nx_m = 900\ny_m = 900\nrate_m3_s = 1\nduration = '1h'";
    Ok(fs::write(
        folder.join("large.toml"),
        format!("dem = 'large.{}'\nset = 'A'\n{vent}", format.extension()),
    )?)
}

fn write_mask(folder: &Path) -> Result<()> {
    let row: String = (-90..=90).map(|c| format!("<pfd c=\"{c}\">-160.25</pfd>\n")).collect();
    let table: String = (-90..=90).map(|b| format!("<by_b b=\"{b}\">{row}</by_b>")).collect();
    let tables: String = (-60..=60).map(|a| format!("<by_a a=\"{a}\">{table}</by_a>")).collect();
    let head =
        r#"<pfd_mask type="alpha_deltaLongitude" low_freq_mhz="10700" high_freq_mhz="12750">"#;
    Ok(fs::write(
        folder.join("large.xml"),
        format!("<satellite_system>{head}{tables}</pfd_mask></satellite_system>"),
    )?)
}

fn write_numbers(folder: &Path) -> Result<()> {
    let mut random = Random(2);
    let lines = (0..10_000_000).map(|_| format!("{}\n", random.between(0.0, 1.0)));
    Ok(fs::write(folder.join("large.txt"), lines.collect::<String>())?)
}

pub fn commands(bench: &Bench) -> Result<()> {
    type Prepare = fn(&Path) -> Result<()>;
    const ROWS: &str = "propagate starlink.tle --duration 2886s --device cpu -o large";
    const DEM: &str = "lava run large.toml --steps 1 --device cpu";
    let folder = bench.folder.path();
    orbits::write_inputs(bench)?;
    fs::write(folder.join("many.csv"), world_stations(1000))?;
    #[rustfmt::skip]
    let waits: [(&str, Prepare, &str); 10] = [
        ("CPU: wait, 1 station for 7 days", |_| Ok(()), "alpha starlink.tle --station 48.85,2.35 --duration 7d --device cpu"),
        ("GPU: wait, 100 stations for 14 days", |_| Ok(()), "alpha starlink.tle --stations stations.csv --duration 14d --device gpu"),
        ("GPU: wait, 1000 stations for a day", |_| Ok(()), "alpha starlink.tle --stations many.csv --device gpu"),
        ("CPU: wait, reading 160,000 element sets", write_catalogue, "alpha large.tle --no-checksum --station 0,0 --duration 0 --device cpu"),
        ("CPU: wait, reading a DEM of 20 M cells, ASCII", |folder| write_dem(folder, Format::Asc), DEM),
        ("CPU: wait, reading a DEM of 20 M cells, GeoTIFF", |folder| write_dem(folder, Format::Tif), DEM),
        ("CPU: wait, reading a mask of 4 M values", write_mask, "epfd --constellation steam-2 --station 0,0 --mask large.xml --dish 3 --gso-lon 0 --duration 0 --device cpu"),
        ("CPU: wait, summing 10 M numbers of text", write_numbers, "array sum large.txt --device cpu"),
        ("CPU: wait, writing 30 M rows, Parquet", |_| Ok(()), &format!("{ROWS}.parquet")),
        ("CPU: wait, writing 30 M rows, CSV", |_| Ok(()), &format!("{ROWS}.csv")),
    ];
    for (work, prepare, words) in waits.into_iter().filter(|(work, ..)| bench.wants(work)) {
        prepare(folder)?;
        let (seconds, megabytes) = process::seconds_and_megabytes(folder, words, &[])?;
        println!("| {work} | {}, {} | | |", Figure(seconds, "s"), Figure(megabytes, "MB"));
    }
    for (work, words) in [
        ("alpha", "alpha starlink.tle --stations stations.csv"),
        ("lava", "lava run"),
        ("array", "array add 1 1"),
    ] {
        let words = format!("{words} --device gpu");
        let time = |variables| Ok(process::seconds_and_megabytes(folder, &words, variables)?.0);
        bench.row(
            &format!("GPU: wait, {work} with a cold driver cache"),
            || Ok(Figure(time(&[("CUDA_CACHE_DISABLE", "1")])?, "s")),
            |_| Some(("a warm one".into(), time(&[]).and_then(|_| time(&[])))),
        )?;
    }
    Ok(())
}
