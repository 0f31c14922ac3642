//! Sets with one catalogue number: one satellite's history, or several satellites.

use crate::support::{EPOCH, Folder, Row, Suite, omm_csv, random_sets};
use anyhow::Result;
use samebits::kernels::orbit::MeanElements;
use samebits::orbits::{ElementSet, Fleet};
use samebits::time::{DAY, SECOND, Times};
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.once(satellites_that_share_a_number_are_told_apart);
    suite.once(a_shared_number_changes_no_result);
    suite.once(a_history_stays_one_satellite);
    suite.once(sets_that_nothing_tells_apart_are_refused);
}

fn set(
    norad_id: u32,
    name: &str,
    hours: i64,
    inclination_deg: f64,
    anomaly_deg: f64,
) -> ElementSet {
    let elements = MeanElements {
        epoch: EPOCH + hours * 3600 * SECOND,
        mean_motion: 15.0,
        eccentricity: 1e-4,
        inclination_deg,
        node_deg: 120.0,
        perigee_deg: 80.0,
        anomaly_deg,
        bstar: 0.0,
    };
    ElementSet { norad_id, name: name.into(), elements }
}

const PROPAGATE: &str = "propagate sets.csv --duration 0 -o out.csv";

/// The names in the table, and the warnings.
fn names_of(sets: &[ElementSet]) -> Result<(String, String)> {
    let folder = Folder::new()?;
    folder.write("sets.csv", omm_csv(sets))?;
    let warnings = folder.run(&format!("{PROPAGATE} -q"))?.stderr;
    let rows = folder.rows("out.csv")?;
    assert!(rows.iter().all(|row| row.number("norad_id") == f64::from(sets[0].norad_id)));
    Ok((rows.iter().map(|row| row.text("name")).collect::<Vec<_>>().join(","), warnings))
}

fn satellites_that_share_a_number_are_told_apart() -> Result<()> {
    let plane = |id, names: [&str; 3]| {
        [0, 1, 2].map(|n| set(id, names[n], 0, 53.0, 90.0 * n as f64)).to_vec()
    };
    for (sets, expected) in [
        (plane(99_999, ["C", "A", "B"]), "C,A,B"),
        (plane(1, ["A", "B", "C"]), "A,B,C"),
        (plane(99_999, ["A", "A", "B"]), "A #1,A #2,B"),
        (plane(1, ["A"; 3]), "A #1,A #2,A #3"),
        (plane(1, [""; 3]), "#1,#2,#3"),
        ([plane(0, [""; 3]), plane(0, [""; 3])].concat(), "#1,#2,#3"),
        ([plane(99_999, ["A", "B", "C"]), plane(99_999, [""; 3])].concat(), "A,B,C"),
        (
            vec![
                set(99_999, "A", 0, 53.0, 0.0),
                set(99_999, "B", 5, 53.0, 0.0),
                set(99_999, "A", 9, 53.0, 0.0),
            ],
            "A,B",
        ),
        (vec![set(7, "A", 0, 53.0, 0.0), set(7, "B", 30, 98.0, 0.0)], "A,B"),
    ] {
        let (names, warnings) = names_of(&sets)?;
        assert_eq!(names, expected, "{sets:?}");
        assert!(warnings.contains("satellites share the number"), "{warnings}");
    }
    Ok(())
}

/// Satellites that are all numbered 99999 give the rows that they give with numbers of their own.
fn a_shared_number_changes_no_result() -> Result<()> {
    let folder = Folder::new()?;
    let own = random_sets(&mut Random(21), 80);
    let shared: Vec<_> =
        own.iter().map(|set| ElementSet { norad_id: 99_999, ..set.clone() }).collect();
    for (words, columns) in [
        ("propagate --step 20min", ["name", "utc", "x_m"]),
        ("alpha --station 9,9 --step 5min", ["name", "utc", "alpha_deg"]),
        ("events --station 9,9 --within 30", ["name", "start_utc", "end_utc"]),
    ] {
        let run = |sets: &[ElementSet]| -> Result<(Vec<Row>, String)> {
            folder.write("sets.csv", omm_csv(sets))?;
            let summary = folder.json(&format!("{words} sets.csv --duration 2h -o out.csv"))?;
            Ok((folder.rows("out.csv")?, summary.to_string()))
        };
        let ((expected, _), (rows, summary)) = (run(&own)?, run(&shared)?);
        let cells = |rows: &[Row]| -> Vec<_> {
            rows.iter().map(|row| columns.map(|column| row.text(column).to_owned())).collect()
        };
        assert!(rows.len() > 5 && cells(&rows) == cells(&expected), "{words}");
        assert!(rows.iter().all(|row| row.text("norad_id") == "99999"), "{words}");
        assert!(summary.split("\"norad_id\":").skip(1).all(|rest| rest.starts_with("99999")));
    }
    Ok(())
}

fn a_history_stays_one_satellite() -> Result<()> {
    let renamed =
        [set(7, "OBJECT A", 0, 53.0, 0.0), set(7, "", 9, 53.0, 50.0), set(7, "NEW", 30, 53.1, 9.0)];
    assert_eq!(names_of(&[&renamed[..], &renamed].concat())?, ("NEW".into(), String::new()));
    let from_two_sources = [set(7, "A", 0, 53.0, 10.0), set(7, "A (B)", 0, 53.0, 10.0)];
    assert_eq!(names_of(&from_two_sources)?, ("A".into(), String::new()));
    let (name, warning) =
        names_of(&[10.0, 30.0, 10.0, 30.0].map(|anomaly| set(7, "A", 0, 53.0, anomaly)))?;
    assert!(name == "A" && warning.contains("the last read is used"), "{warning}");

    // Each set is the last one moved on by its mean motion, by seconds or by days, under a new name.
    let mut random = Random(22);
    let mut sets = random_sets(&mut random, 200);
    for index in 0..1000 {
        let mut next = ElementSet { name: format!("RENAMED {index}"), ..sets[index].clone() };
        let step = (random.bits() % random.pick(&[60 * SECOND, DAY / 20, 9 * DAY]) as u64) as i64;
        let e = &mut next.elements;
        e.epoch += step;
        e.anomaly_deg = (e.anomaly_deg + 360.0 * e.mean_motion * step as f64 / DAY as f64) % 360.0;
        sets.push(next);
    }
    assert_eq!(Fleet::of_elements(&sets, Times::new(EPOCH, 0, SECOND)?).satellite_count(), 200);
    Ok(())
}

fn sets_that_nothing_tells_apart_are_refused() -> Result<()> {
    let folder = Folder::new()?;
    for id in [99_999, 7] {
        let sets = [(0, 0.0), (0, 120.0), (0, 240.0), (24, 0.0), (24, 120.0), (24, 240.0)];
        folder.write("sets.csv", omm_csv(&sets.map(|(hours, at)| set(id, "", hours, 53.0, at))))?;
        folder.refuses(PROPAGATE, &format!("line 3: the sets numbered {id} are not of one"))?;
    }
    Ok(())
}
