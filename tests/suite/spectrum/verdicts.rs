//! What `samebits epfd` concludes, and what it refuses.

use super::{flat_mask, folder_on};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::orbits::epfd::Limits;
use serde_json::{Value, json};

pub fn register(suite: &mut Suite) {
    suite.on_each_device(margins_follow_from_the_distribution);
    suite.once(a_short_run_is_undecided_unless_it_breaks_the_highest_limit);
    suite.once(element_sets_get_no_verdict);
    suite.once(the_highest_limit_tightens_with_latitude);
    suite.once(limits_read_however_they_were_saved);
    suite.once(bad_usage_is_refused);
}

/// One satellite over the equator, which starts in line for the station at 0,0.
const RING: &str =
    "epfd --constellation ring.toml --station 0,0 --gso-lon 0 --mask flat.xml --dish 0.6";

fn folder_with_ring(device: &Device, pfd: f64) -> Result<Folder> {
    let folder = folder_on(device)?;
    let rules = "min_elevation_deg = 0\nexclusion_deg = 0\nnco = 1";
    folder.write(
        "ring.toml",
        format!("{rules}\n[[satellite]]\nname = \"one\"\naltitude_km = 8000\ninclination_deg = 0"),
    )?;
    folder.write("flat.xml", flat_mask(pfd))?;
    Ok(folder)
}

fn outcomes(summary: &Value) -> Vec<&str> {
    summary["geometries"][0]["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["outcome"].as_str().unwrap())
        .collect()
}

fn margins_follow_from_the_distribution(device: &Device) -> Result<()> {
    for (pfd, verdict) in [(-170.03, "incomplete"), (-160.03, "fail")] {
        let folder = folder_with_ring(device, pfd)?;
        let summary = folder
            .json(&format!("{RING} --station 60,0 --gso-lon -120 -o out.csv --plot out.svg"))?;
        assert_eq!((&summary["verdict"], &summary["steps"]), (&json!(verdict), &json!(333_334)));
        assert_eq!(summary["worst"], json!({ "station": "0N 0E", "gso_lon_deg": 0.0 }));
        assert_eq!(
            [&summary["geometries"], &summary["below_horizon"]]
                .map(|list| list.as_array().unwrap().len()),
            [2, 2]
        );
        assert!(
            summary["scope"].as_str().unwrap().contains("no worst-case search")
                && folder.text("out.svg")?.contains(verdict)
        );

        let mut levels = vec![
            f64::NEG_INFINITY;
            summary["geometries"][0]["silent_steps"].as_u64().unwrap() as usize
        ];
        for row in folder.rows("out.csv")?.iter().filter(|row| row.text("station") == "0N 0E") {
            levels.extend(vec![row.number("epfd_dbw_m2"); row.number("steps") as usize]);
            assert!(
                (row.number("percent_exceeded") - 100.0 * (1.0 - levels.len() as f64 / 333_334.0))
                    .abs()
                    < 1e-11
            );
        }
        let points = summary["geometries"][0]["points"].as_array().unwrap();
        for point in &points[1..6] {
            let [limit, percent, met, margin] =
                ["limit_dbw_m2", "percent", "percent_met", "margin_db"]
                    .map(|key| point[key].as_f64().unwrap());
            let level = levels[(percent / 100.0 * levels.len() as f64).ceil() as usize - 1];
            assert!((margin - (limit - level)).abs() < 1e-9, "{point}");
            assert_eq!(
                met,
                100.0 * levels.iter().filter(|&&level| level <= limit).count() as f64 / 333_334.0
            );
            assert_eq!(point["outcome"], if met >= percent { "pass" } else { "fail" });
        }
        assert!(
            points[0]["outcome"] == "pass"
                && (points[6]["margin_db"].as_f64().unwrap() + 160.0 + pfd).abs() < 1e-4
        );
    }
    Ok(())
}

fn a_short_run_is_undecided_unless_it_breaks_the_highest_limit() -> Result<()> {
    let folder = folder_with_ring(&Device::cpu(), -190.0)?;
    let step = folder.json(&format!("{RING} --duration 0"))?["step_s"].as_f64().unwrap();
    let after = |steps: f64| folder.json(&format!("{RING} --duration {}s", (steps - 0.5) * step));
    // 99.73% needs 3704 steps. 99% needs 1000, but by then the satellite has not gone round.
    assert_eq!(outcomes(&after(3704.0)?), [["pass"; 4].as_slice(), &["undecided"; 3]].concat());
    assert_eq!(outcomes(&after(3703.0)?)[3], "undecided");
    assert_eq!(outcomes(&after(1000.0)?), ["undecided"; 7]);
    for options in ["--duration 1d", "--duration 400s --step 1ms", "--step 1h"] {
        let ran = folder.run(&format!("{RING} {options}"))?;
        assert!(
            ran.stdout.contains("Verdict: undecided") && ran.stdout.contains("333,334 steps"),
            "{ran:?}"
        );
    }
    folder.write("flat.xml", flat_mask(-159.99))?;
    let summary = folder.json(&format!("{RING} --duration 1min"))?;
    assert_eq!(
        (&summary["verdict"], &outcomes(&summary)[5..]),
        (&json!("fail"), &["undecided", "fail"][..])
    );
    Ok(())
}

fn element_sets_get_no_verdict() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    let run = "epfd sets.csv --station 9,9 --mask mask.xml --dish 1.2 --gso-lon 0 --exclusion 5 --min-elevation 5 --nco 2";
    folder.refuses(run, "give --duration")?;
    let summary = folder.json(&format!("{run} --duration 1min"))?;
    let last = &summary["geometries"][0]["points"][10];
    assert!(
        summary["verdict"].is_null() && last["outcome"].is_null() && last["margin_db"].is_f64(),
        "{summary}"
    );
    let ran = folder.run(&format!("{run} --duration 1min"))?;
    assert!(ran.stdout.contains("No verdict") && !ran.stdout.contains("pass"), "{ran:?}");
    Ok(())
}

fn the_highest_limit_tightens_with_latitude() -> Result<()> {
    for (dish_m, latitude, expected) in
        [(1.2, 57.5, -160.0), (3.0, -61.5, -163.4), (10.0, 70.0, -165.3), (0.6, 70.0, -160.0)]
    {
        let last = Limits::article_22(dish_m)?.at_latitude(latitude).pop().unwrap();
        assert!(last.percent == 100.0 && (last.epfd_db - expected).abs() < 1e-12, "{last:?}");
    }
    Ok(())
}

fn limits_read_however_they_were_saved() -> Result<()> {
    let (folder, run) = (
        folder_with_ring(&Device::cpu(), -180.0)?,
        RING.replace("0.6", "0.9 --limits l.csv --duration 1h"),
    );
    folder
        .write("flat.xml", flat_mask(-180.0).replace("10700", "17800").replace("12750", "18600"))?;
    folder.write(
        "l.csv",
        "epfd_dbw_m2,percent,refbw_khz\n-170.45,90,1000\n-165,99.125,1000\n-164,100,1000\n",
    )?;
    let clean = folder.json(&run)?;
    let [first, .., last] = &clean["geometries"][0]["points"].as_array().unwrap()[..] else {
        panic!("{clean}")
    };
    assert_eq!(
        (&clean["frequency_mhz"], &first["limit_dbw_m2"]),
        (&json!(17_800.5), &json!(-170.5))
    );
    assert!(
        (last["epfd_dbw_m2"].as_f64().unwrap() + 180.0 - 10.0 * 25f64.log10()).abs() < 1e-4,
        "{last}"
    );
    folder.write("l.csv", "\u{feff}My limits\r\nEPFD (dBW/m2);Percent;RefBW (kHz)\r\n−164;100 %;1000\r\n\r\n-170,45;90%;\r\n-165;99,125;\r\n")?;
    assert_eq!(folder.json(&run)?, clean);

    for (text, cause) in [
        ("level,share\n-160,100", "no header row names epfd_dbw_m2 and percent"),
        ("epfd,percent\n", "no limit above 1%"),
        ("epfd,percent\n-170,0.9\n-160,1", "no limit above 1%"),
        ("epfd,percent\n-170,10\n-160,0", "the level falls"),
        ("epfd,percent\n160,100", "line 2: the level is 160"),
        ("epfd,percent\n-160,101", "line 2: the percentage is 101"),
        ("epfd,percent,bandwidth_mhz\n-160,100,1", "give it in kHz"),
        ("epfd,percent,refbw_khz\n-170,90,40\n-160,100,1000", "line 3: a file of limits has one"),
    ] {
        folder.write("l.csv", text)?;
        folder.refuses(&run, cause)?;
    }
    Ok(())
}

fn bad_usage_is_refused() -> Result<()> {
    let folder = folder_with_ring(&Device::cpu(), -180.0)?;
    folder
        .write("ka.xml", flat_mask(-180.0).replace("10700", "17800").replace("12750", "18600"))?;
    folder.write("l.csv", "epfd,percent\n-160,100")?;
    folder.write("tracking.toml", format!("min_duration = 60\n{}", folder.text("ring.toml")?))?;
    for (from, to, cause) in [
        ("ring.toml", "oneweb --nco 1 --min-elevation 9", "give --exclusion"),
        ("ring.toml", "oneweb --nco 1 --exclusion 9", "give --min-elevation"),
        ("ring.toml", "starlink-gen1", "give --nco"),
        ("ring.toml", "tracking.toml", "`min_duration`"),
        ("flat.xml", "ka.xml", "17800 to 18600 MHz needs --limits"),
        ("flat.xml", "missing.xml", "missing.xml"),
        ("0.6", "0.9", "0.9 m needs --limits"),
        ("0.6", "0.3 --limits l.csv", "pattern starts at 20"),
        ("0.6", "120", "in metres"),
        ("0.6", "0.6 --frequency-mhz 11.7", "outside the mask's band"),
        ("0.6", "0.6 --nco 0", "Nco is 0"),
        ("0.6", "0.6 --min-elevation -1", "below the horizon"),
        ("0.6", "0.6 --start 2026-01-01", "has no date"),
        ("0.6", "0.6 --limits l.csv -o l.csv", "is an input"),
        ("--gso-lon 0", "--gso-lon -100,100", "above its horizon"),
        ("--station 0,0", "", "give a station"),
    ] {
        folder.refuses(&RING.replace(from, to), cause)?;
    }
    Ok(())
}
