//! Seeded damage to every kind of input, and seeded spellings of values that must read back exactly.

use crate::support::{EPOCH, Folder, Suite};
use anyhow::{Context, Result, ensure};
use samebits::orbits::{EarthModel, read_sites};
use samebits::time::{DAY, format_utc, parse_duration, parse_utc};
use samebits_tests::Random;
use samebits_tests::readers::Readers;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn register(suite: &mut Suite) {
    suite.once(damaged_input_gives_a_result_or_a_refusal);
    suite.once(a_table_in_any_dialect_reads_back_exactly);
    suite.once(times_read_back_exactly);
}

#[rustfmt::skip]
const NUMBERS: [&str; 16] = [
    "0", "-1", "1e-320", "1e-30", "1e30", "1e308", "-1e308", "nan", "inf", "4294967295", "4294967296",
    "9223372036854775807", "99999999999999999999", "1000000000000", "0.999999999999", "",
];

fn damage(random: &mut Random, bytes: &mut Vec<u8>) {
    let mut place = || random.bits() as usize % (bytes.len() + 1);
    let (at, other) = (place(), place());
    let near = bytes.len().min(at + 1 + other % 12);
    match random.bits() % 8 {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..near)),
        2 => drop(bytes.splice(other..other, bytes[at..bytes.len().min(at + 80)].to_vec())),
        3 => bytes[at..near].iter_mut().take(1).for_each(|byte| *byte = random.bits() as u8),
        4 => drop(
            bytes.splice(at..at, random.pick(&["\"", "\n", ",", "é", "-", "[", "<", "\0"]).bytes()),
        ),
        _ => {
            let is_digit = |byte: &&u8| b"0123456789.".contains(byte);
            let start = at + bytes[at..].iter().take_while(|byte| !is_digit(byte)).count();
            let start = start - bytes[..start].iter().rev().take_while(is_digit).count();
            let end = start + bytes[start..].iter().take_while(is_digit).count();
            bytes.splice(start..end, random.pick(&NUMBERS).bytes());
        }
    }
}

fn damaged_input_gives_a_result_or_a_refusal() -> Result<()> {
    let rounds = std::env::var("SAMEBITS_ROUNDS").map_or(Ok(150), |rounds| rounds.parse())?;
    let readers = Readers::new()?;
    for (seed, reader) in (0..).zip(&readers.each) {
        assert_eq!(readers.run(reader, &reader.sample)?, None, "{}", reader.name);
        let (mut random, mut refused) = (Random(seed), 0);
        for round in 0..rounds {
            let mut content = reader.sample.clone();
            (0..=round % 3).for_each(|_| damage(&mut random, &mut content));
            let case = || format!("{}: {}", reader.name, content.escape_ascii());
            let ended = catch_unwind(AssertUnwindSafe(|| readers.run(reader, &content)));
            refused += u32::from(ended.ok().with_context(case)?.with_context(case)?.is_some());
        }
        ensure!(refused > 0, "no damage to {} was refused", reader.name);
    }
    Ok(())
}

fn a_table_in_any_dialect_reads_back_exactly() -> Result<()> {
    let (folder, mut random) = (Folder::new()?, Random(90));
    for _ in 0..400 {
        let (delimiter, mark) = random.pick(&[
            (",", "."),
            (";", ","),
            (";", "."),
            ("\t", "."),
            ("\t", ","),
            ("|", "."),
        ]);
        let (end, pad) = (random.pick(&["\n", "\r\n", "\r", "\n\n"]), random.pick(&["", " "]));
        let places: Vec<[f64; 3]> = (0..1 + random.bits() % 5)
            .map(|_| {
                [90.0, 180.0, 999.0].map(|most| (random.between(-most, most) * 1e4).round() / 1e4)
            })
            .collect();
        let turn = random.bits() as usize % 4;
        let line = |mut cells: [String; 4]| {
            cells.rotate_left(turn);
            cells.join(&format!("{pad}{delimiter}")) + end
        };
        let mut text =
            random.pick(&["", "\u{feff}"]).to_owned() + random.pick(&["", "Gateways, 2026\n\n"]);
        text += &line(
            random
                .pick(&[
                    ["name", "lat_deg", "lon_deg", "height_m"],
                    ["NAME", "Latitude", "Lng", "Alt (m)"],
                ])
                .map(String::from),
        );
        for (index, place) in places.iter().enumerate() {
            let [lat, lon, height] = place.map(|number| format!("{number:.4}").replace('.', mark));
            text += &line([format!("é{index}"), lat, lon, height]);
        }
        let sites = read_sites(&folder.write("sites.csv", &text)?, EarthModel::Wgs84)
            .context(text.clone())?;
        let read: Vec<_> =
            sites.iter().map(|site| [site.lat_deg, site.lon_deg, site.height_m]).collect();
        assert_eq!(read, places, "{text}");
    }
    Ok(())
}

fn times_read_back_exactly() -> Result<()> {
    const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
    let mut random = Random(91);
    for _ in 0..2000 {
        let length = (random.bits() % (20_000 * DAY as u64)) as i64;
        assert_eq!(
            parse_duration(&format!("{}.{:09}s", length / 1_000_000_000, length % 1_000_000_000))?,
            length
        );
        let iso = format_utc(EPOCH + length);
        let (year, month, day, clock) = (&iso[..4], &iso[5..7], &iso[8..10], &iso[11..]);
        let name = &MONTHS[3 * (month.parse::<usize>()? - 1)..][..3];
        for text in [
            iso.clone(),
            format!("{} {name} {year} {clock}", day.trim_start_matches('0')),
            format!("{day}-{name}-{year} {clock}"),
            format!("{name} {day}, {year} {clock}"),
            format!("{day}.{month}.{year} {clock}"),
        ] {
            assert_eq!(parse_utc(&text)?, EPOCH + length, "{text}");
        }
        let doubt = parse_utc(&format!("{day}/{month}/{year} {clock}")).unwrap_err();
        assert!(doubt.to_string().contains("the day or the month"), "{doubt}");
    }
    Ok(())
}
