//! A survey's rows and summary: they agree with each other, however the run is cut.

use crate::support::{EPOCH, Folder, Row, Suite, omm_csv, random_sets, variants};
use anyhow::Result;
use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use samebits::Device;
use samebits::files::TableTarget;
use samebits::orbits::{EarthModel, Fleet, RowOutput, Site, Study};
use samebits::time::{SECOND, Times, parse_utc};
use samebits_tests::Random;
use serde_json::json;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(the_summary_follows_from_the_rows);
    suite.on_each_device(below_keeps_the_small_alphas_and_the_whole_summary);
    suite.on_each_device(parquet_holds_what_csv_holds);
    suite.on_each_device(no_way_of_cutting_the_run_changes_a_byte);
    suite.on_each_device(ties_go_to_the_lowest_number);
    suite.on_each_device(a_burst_of_rows_loses_none);
}

const RUN: &str = "alpha sets.csv --station 48.85,2.35 --station -33.9,-70.7,520 --station 85,0 \
    --start 2026-06-01 --duration 2h --step 20s --min-elevation 5";
const STEPS: f64 = 361.0;

fn folder_with_sets(device: &Device) -> Result<Folder> {
    let folder = Folder::on(device)?;
    folder.write("sets.csv", omm_csv(&random_sets(&mut Random(11), 150)))?;
    Ok(folder)
}

fn the_summary_follows_from_the_rows(device: &Device) -> Result<()> {
    let folder = folder_with_sets(device)?;
    let summary = folder.json(&format!("{RUN} --within 18,0.75,3,180 -o out.csv"))?;
    assert_eq!(
        folder.text("out.csv")?.lines().next().unwrap(),
        "utc,station,norad_id,name,elevation_deg,azimuth_deg,range_m,alpha_deg,signed_alpha_deg,\
         arc_lon_deg,delta_lon_deg,sat_x_m,sat_y_m,sat_z_m"
    );
    let (rows, names) = (folder.rows("out.csv")?, ["48.85N 2.35E", "33.9S 70.7W 520m", "85N 0E"]);
    let place = |row: &Row| names.iter().position(|&name| name == row.text("station")).unwrap();
    let order = |row: &Row| (row.text("utc").to_owned(), place(row), row.number("norad_id"));
    assert!(rows.is_sorted_by(|a, b| order(a) < order(b)));
    assert!(rows.iter().all(|row| row.number("elevation_deg") >= 5.0));
    assert_eq!(rows[rows.len() - 1].text("utc"), "2026-06-01T02:00:00Z");

    for (index, station) in summary["stations"].as_array().unwrap().iter().enumerate() {
        let own: Vec<&Row> = rows.iter().filter(|row| place(row) == index).collect();
        let under = |angle: f64| own.iter().filter(move |row| row.number("alpha_deg") < angle);
        assert!(
            own.len() > 1000
                && station["sightings"] == own.len()
                && station["name"] == names[index]
        );
        let bin = |degree: u32| under((degree + 1).into()).count() - under(degree.into()).count();
        assert_eq!(station["histogram"]["counts"], json!((0..180).map(bin).collect::<Vec<_>>()));
        let within = [0.75, 3.0, 18.0, 180.0].map(|angle| {
            let mut instants: Vec<&str> = under(angle).map(|row| row.text("utc")).collect();
            let inside = instants.len();
            instants.dedup();
            json!({
                "alpha_deg": angle,
                "steps": instants.len(),
                "sightings": inside,
                "time_share": instants.len() as f64 / STEPS,
                "mean_satellites": inside as f64 / STEPS,
                "sighting_share": inside as f64 / own.len() as f64,
            })
        });
        assert_eq!(station["within"], json!(within));

        let least = &station["least"];
        let by_alpha =
            |a: &&&Row, b: &&&Row| a.number("alpha_deg").total_cmp(&b.number("alpha_deg"));
        let Some(row) = under(181.0).min_by(by_alpha) else {
            assert!(index == 2 && least.is_null() && station["sees_arc"] == false);
            continue;
        };
        assert_eq!(least["alpha_deg"], row.number("alpha_deg"));
        assert!(least["utc"] == row.text("utc") && least["name"] == row.text("name"));
        assert_eq!(least["satellite_m"], json!(row.vector("sat_?_m").to_array()));
        let [from, satellite, arc] = ["station_m", "satellite_m", "arc_point_m"].map(|key| {
            samebits::kernels::DVec3::from([0, 1, 2].map(|axis| least[key][axis].as_f64().unwrap()))
        });
        let (a, b) = ((satellite - from).normalize(), (arc - from).normalize());
        assert!((a.cross(b).length().asin().to_degrees() - row.number("alpha_deg")).abs() < 1e-9);
    }
    Ok(())
}

fn below_keeps_the_small_alphas_and_the_whole_summary(device: &Device) -> Result<()> {
    let folder = folder_with_sets(device)?;
    let summary = folder.json(&format!("{RUN} -o all.csv"))?;
    assert_eq!(folder.json(&format!("{RUN} -o some.csv --below 7.5"))?, summary);
    assert_eq!(folder.json(RUN)?, summary);
    let mut expected = folder.rows("all.csv")?;
    expected.retain(|row| row.number("alpha_deg") < 7.5);
    assert!(expected.len() > 100 && folder.rows("some.csv")? == expected);
    Ok(())
}

fn parquet_holds_what_csv_holds(device: &Device) -> Result<()> {
    let folder = folder_with_sets(device)?;
    folder.run(&format!("{RUN} -o out.csv"))?;
    folder.run(&format!("{RUN} -o out.parquet"))?;
    let file = SerializedFileReader::try_from(&*folder.path("out.parquet"))?;
    let (records, rows) =
        (file.into_iter().collect::<Result<Vec<_>, _>>()?, folder.rows("out.csv")?);
    assert!(records.len() == rows.len() && records[0].len() == 14);
    for (record, row) in records.iter().zip(rows) {
        for (name, field) in record.get_column_iter() {
            match field {
                Field::Null => assert_eq!(row.text(name), ""),
                Field::Double(number) => assert_eq!(number.to_bits(), row.number(name).to_bits()),
                Field::Long(instant) if name == "utc" => {
                    assert_eq!(*instant, parse_utc(row.text(name))?)
                }
                Field::Long(number) => assert_eq!(number.to_string(), row.text(name)),
                Field::Str(text) => assert_eq!(text, row.text(name)),
                other => panic!("{name} is {other:?}"),
            }
        }
    }
    Ok(())
}

fn sites(count: u32) -> Result<Vec<Site>> {
    let site =
        |i| Site::geodetic(None, f64::from(i) - 20.0, 9.0 * f64::from(i), 0.0, EarthModel::Wgs84);
    Ok((0..count).map(site).collect::<Result<_, _>>()?)
}

fn no_way_of_cutting_the_run_changes_a_byte(device: &Device) -> Result<()> {
    let times = Times::new(EPOCH, 4200 * SECOND, 2 * SECOND)?;
    let (fleet, folder) =
        (Fleet::of_elements(&random_sets(&mut Random(12), 50), times), Folder::new()?);
    let run = |device: &Device, chunk, name| -> Result<_> {
        let rows =
            RowOutput { target: TableTarget::create(&folder.path(name))?, below_deg: Some(40.0) };
        let study = Study::new(&fleet, &sites(3)?, 0.0)?.with_chunks_of(chunk);
        Ok((study.survey(device, &[3.0], Some(rows), |_| ())?, std::fs::read(folder.path(name))?))
    };
    for name in ["out.csv", "out.parquet"] {
        let expected = run(&Device::cpu(), usize::MAX, name)?;
        assert!(expected.1.len() > 100_000);
        for (device, chunk) in variants(device)?.iter().cycle().zip([1, 33, 1024, 1025]) {
            assert!(
                run(device, chunk, name)? == expected,
                "{name} in chunks of {chunk} on {device}"
            );
        }
    }
    Ok(())
}

fn ties_go_to_the_lowest_number(device: &Device) -> Result<()> {
    let mut sets = vec![random_sets(&mut Random(13), 1).remove(0); 500];
    sets.iter_mut().zip((7..507).rev()).for_each(|(set, id)| set.norad_id = id);
    let fleet = Fleet::of_elements(&sets, Times::new(EPOCH, 100 * SECOND, SECOND)?);
    let stations = Study::new(&fleet, &sites(1)?, -90.0)?.survey(device, &[], None, |_| ())?;
    assert_eq!(stations[0].least.as_ref().map(|least| least.satellite.id.value), Some(7));
    Ok(())
}

/// The first chunk has more rows than a launch has room for.
fn a_burst_of_rows_loses_none(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    folder.write("stations.csv", samebits_tests::world_stations(72))?;
    let summary = folder.json(
        "alpha --constellation starlink-gen2 --stations stations.csv --min-elevation -90 --duration 0 -o out.parquet",
    )?;
    assert_eq!(summary["stations"][71]["sightings"], 29_988);
    let file = SerializedFileReader::try_from(&*folder.path("out.parquet"))?;
    assert_eq!(
        parquet::file::reader::FileReader::metadata(&file).file_metadata().num_rows(),
        72 * 29_988
    );
    Ok(())
}
