//! Element files: every format and way of saving reads alike, and faults name their line.

mod sharing;

use crate::support::{EPOCH, Folder, Suite, shared};
use anyhow::Result;
use samebits::kernels::orbit::MeanElements;
use samebits::orbits::{Catalogue, ElementSet, ReadOptions};
use samebits::time::SECOND;

pub fn register(suite: &mut Suite) {
    suite.once(every_format_reads_alike_however_it_was_saved);
    suite.once(tles_as_people_write_them);
    suite.once(omms_as_people_write_them);
    suite.once(a_bad_record_names_its_line_or_is_skipped);
    suite.once(a_file_cut_anywhere_never_gives_another_orbit);
    suite.once(files_that_hold_no_elements_are_refused);
    suite.once(a_second_format_in_a_file_is_refused);
    suite.once(tles_are_found_in_what_wraps_them);
    suite.once(files_that_are_not_text_are_named);
    sharing::register(suite);
    suite.with_shared_data(|suite| suite.once(published_files_read));
}

pub const TLE: &str = include_str!("../../data/sets.tle");
const CSV: &str = include_str!("../../data/sets.csv");
const JSON: &str = include_str!("../../data/sets.json");
const KVN: &str = include_str!("../../data/sets.kvn");
const XML: &str = include_str!("../../data/sets.xml");
const UNCHECKED: ReadOptions = ReadOptions { skip_bad: false, ignore_checksums: true };

/// What each of those files holds.
fn expected() -> Vec<ElementSet> {
    let set = |norad_id, name: &str, hours: i64, numbers: [f64; 7]| {
        let [mean_motion, eccentricity, inclination_deg, node_deg, perigee_deg, anomaly_deg, bstar] =
            numbers;
        let epoch = EPOCH + hours * 3600 * SECOND;
        let elements = MeanElements {
            epoch,
            mean_motion,
            eccentricity,
            inclination_deg,
            node_deg,
            perigee_deg,
            anomaly_deg,
            bstar,
        };
        ElementSet { norad_id, name: name.into(), elements }
    };
    vec![
        set(
            90_001,
            "SAMPLE A [+]",
            6,
            [15.0625, 0.00014, 53.05, 120.25, 86.5, 273.75, -0.27963e-3],
        ),
        set(182_345, "SAMPLE & B", -12, [2.006, 0.71, 63.4, 300.0, 270.0, 10.125, 0.0]),
    ]
}

fn read_text(text: &str, options: ReadOptions) -> samebits::Result<Catalogue> {
    Catalogue::read(&[samebits::files::InputFile::in_memory("f", text.to_owned())], options)
}

fn parse(text: &str) -> samebits::Result<Vec<ElementSet>> {
    read_text(text, ReadOptions::default()).map(|catalogue| catalogue.sets)
}

fn every_format_reads_alike_however_it_was_saved() -> Result<()> {
    let folder = Folder::new()?;
    for text in [TLE, CSV, JSON, KVN, XML] {
        let marked = format!("\u{feff}{text}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let endings =
            ["\n", "\r\n", "\r", "  \n", "\n\n"].map(|end| text.replace('\n', end).into_bytes());
        for bytes in endings.into_iter().chain([marked.into(), utf16, text.trim_end().into()]) {
            let path = folder.write("sets.txt", &bytes)?;
            let got = Catalogue::read(&[path], ReadOptions::default())?.sets;
            assert_eq!(got, expected(), "{}", String::from_utf8_lossy(&bytes));
        }
        assert_eq!(parse(&text.repeat(2))?, [expected(), expected()].concat(), "{text}");
    }
    Ok(())
}

fn tles_as_people_write_them() -> Result<()> {
    for text in [
        TLE.replace("SAMPLE", "0 SAMPLE"),
        TLE.replace("\n1 ", "\n# a comment\n   1 "),
        TLE.replace("U 26001", "U\u{a0}26001").replace(" -27963", " \u{2212}27963"),
        TLE.replace("\nSAMPLE", "     0.0   1440.0   360.00\nSAMPLE"),
        TLE.replace("  .00001000", " 0.00001000"),
        TLE.replace(" 00000+0", "        "),
        format!("Orbits of 1 June\n\n{TLE}"),
        format!("Orbits\nFrom a member\n{TLE}/EX\n"),
        TLE.replace("SAMPLE &", "/EX\nThe second bulletin\nOf 1 June\nSAMPLE &"),
        format!(
            "1 AAAAAU 00 0 0 BBBBB.BBBBBBBB .CCCCCCCC 00000-0 00000-0 0 DDDZ\nB-EPOCH G-ECCENTRICITY\n{TLE}"
        ),
    ] {
        assert_eq!(parse(&text)?, expected(), "{text}");
    }
    let bare: Vec<&str> = TLE.lines().filter(|line| !line.starts_with('S')).collect();
    let nameless = expected().into_iter().map(|set| ElementSet { name: String::new(), ..set });
    assert_eq!(parse(&bare.join("\n"))?, nameless.collect::<Vec<_>>());
    for (year, epoch) in [("57001", "1957-01-01"), ("56366", "2056-12-31")] {
        let sets = read_text(&TLE.replace("26152.25", &format!("{year}.00")), UNCHECKED)?.sets;
        assert_eq!(sets[0].elements.epoch, samebits::time::parse_utc(epoch)?);
    }
    Ok(())
}

fn omms_as_people_write_them() -> Result<()> {
    let (header, body) = CSV.split_once('\n').unwrap();
    for text in [
        format!("{}\n{body}", header.to_lowercase()),
        format!("Exported elements\n\n{CSV},,,\n"),
        CSV.replace(',', ";").replace('.', ","),
        CSV.replace(',', "\t").replace("T06", " 06"),
        JSON.replace(['[', ']'], "").replace("},", "}").replace("A +", "A [+]"),
        KVN.replace("CCSDS_OMM_VERS = 2.0\n", ""),
        XML.replace("SAMPLE &amp; B", "<![CDATA[SAMPLE & B]]>"),
    ] {
        assert_eq!(parse(&text)?, expected(), "{text}");
    }
    for text in [CSV, JSON, KVN, XML] {
        assert_eq!(parse(&text.replace("90001", "799500001"))?[0].norad_id, 799_500_001);
    }
    Ok(())
}

fn a_bad_record_names_its_line_or_is_skipped() -> Result<()> {
    for (text, from, to, message) in [
        (TLE, "53.0500", "53.0600", "line 3: the checksum"),
        (TLE, "  53.0500", " 53.0500", "line 3: column"),
        (TLE, "0001400", "OOO14OO", "line 3: the eccentricity"),
        (TLE, "2 90001", "2 10009", "line 3: this line is of satellite 10009"),
        (TLE, "-3 0  999", "-3 4  995", "line 2: these are SGP4-XP"),
        (TLE, "-3 0  999", "-3 2  997", "line 2: ephemeris type 2 holds Brouwer's"),
        (TLE, "-3 0  999", "-3 3  996", "line 2: ephemeris type 3 is of another theory"),
        (JSON, "\"EPHEMERIS_TYPE\": 0", "\"EPHEMERIS_TYPE\": 2", "line 2: EPHEMERIS_TYPE"),
        (KVN, "= .00014", "= .00014 [rad]", "line 11: ECCENTRICITY is given in `rad`"),
        (XML, ">53.05<", " units='rad'>53.05<", "line 6: INCLINATION is given in `rad`"),
        (TLE, "\n2 90001", "\n# 2 90001", "line 2: no whole line 2"),
        (CSV, "53.05", "253.05", "line 2: the inclination 253.05"),
        (CSV, "15.0625", "", "line 2: the record has no MEAN_MOTION"),
        (CSV, "T06:00:00.000000", "", "line 2: EPOCH: `2026-06-01` has lost its time"),
        (CSV, "53.05", "53,05", "line 2: 12 values under 11"),
        (JSON, "\"EPHEMERIS_TYPE\": 0", "\"EPHEMERIS_TYPE\": 4", "line 2: EPHEMERIS_TYPE"),
        (KVN, "= .00014", "= NaN", "line 11: ECCENTRICITY: `NaN`"),
        (
            XML,
            "[+]</OBJECT_NAME>",
            "</OBJECT_NAME><REF_FRAME>GCRF</REF_FRAME>",
            "line 4: REF_FRAME",
        ),
    ] {
        let text = text.replace(from, to);
        let error = parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("f, {message}")), "{to}: {error}");
        let rest = read_text(&text, ReadOptions { skip_bad: true, ..Default::default() })?;
        assert!(rest.sets == expected()[1..] && rest.skipped_count == 1, "{to}: {rest:?}");
    }
    Ok(())
}

fn a_file_cut_anywhere_never_gives_another_orbit() -> Result<()> {
    for text in [TLE, CSV, JSON, KVN, XML] {
        // In CSV and KVN nothing marks the end of the last number, so cuts there are at lines.
        let shows = |&end: &usize| ![CSV, KVN].contains(&text) || text[..end].ends_with('\n');
        for sets in (0..text.len()).filter(shows).filter_map(|end| parse(&text[..end]).ok()) {
            assert!(expected().starts_with(&sets), "{sets:?}");
        }
    }
    Ok(())
}

fn files_that_hold_no_elements_are_refused() -> Result<()> {
    let entity = "<!DOCTYPE ndm [<!ENTITY a 'A'>]><ndm>&a;</ndm>";
    for (text, cause) in [
        ("", "holds no"),
        ("No GP data found", "holds no"),
        ("[]", "holds no"),
        ("<html><body>403</body></html>", "holds no"),
        (&JSON[..100], "broken JSON"),
        (&"[".repeat(100_000), "broken JSON"),
        (&"<a>".repeat(100_000), "nested too deeply"),
        (entity, "broken XML"),
        ("CCSDS_OEM_VERS = 2.0\nOBJECT_NAME = A\n", "line 1: this is a CCSDS OEM"),
        ("<?xml version='1.0'?>\n<opm id='CCSDS_OPM_VERS'></opm>", "line 2: this is a CCSDS OPM"),
        (&format!("> {}", TLE.replacen('\n', "\n> ", 2)), "line 2: `> 1 90001U"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    Ok(())
}

fn a_second_format_in_a_file_is_refused() -> Result<()> {
    let formats = [TLE, CSV, JSON, KVN, XML];
    for (first, second) in formats.iter().flat_map(|a| formats.iter().map(move |b| (a, b))) {
        let skipping = ReadOptions { skip_bad: true, ..Default::default() };
        match read_text(&format!("{first}{second}"), skipping) {
            Ok(both) => assert!(first == second && both.sets.len() == 4, "{first}{second}"),
            Err(error) => assert!(error.to_string().contains("a file of its own"), "{error}"),
        }
    }
    Ok(())
}

fn tles_are_found_in_what_wraps_them() -> Result<()> {
    let lines: Vec<&str> = TLE.lines().collect();
    let each = |form: &str| {
        let fill =
            |set: &[&str]| form.replace("@0", set[0]).replace("@1", set[1]).replace("@2", set[2]);
        lines.chunks(3).map(fill).collect::<String>()
    };
    for text in [
        each(r#"{"tle0": "0 @0", "tle1": "@1", "tle2": "@2", "norad_cat_id": 1}"#),
        each(r#"[{"name": "@0", "line1": "@1", "line2": "@2"}]"#),
        "TLE_LINE0,TLE_LINE1,TLE_LINE2\n".to_owned() + &each("0 @0,@1,@2\n"),
        XML.replace("</data>", &format!("<USER_DEFINED>\n{}\n</USER_DEFINED></data>", lines[1])),
    ] {
        assert_eq!(parse(&text)?, expected(), "{text}");
    }
    let older = JSON.replace("00.000000\"", "00\", \"EPOCH_MICROSECONDS\": \"580288\"");
    assert_eq!(parse(&older)?[0].elements.epoch - expected()[0].elements.epoch, 580_288_000);
    Ok(())
}

fn files_that_are_not_text_are_named() -> Result<()> {
    let folder = Folder::new()?;
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, TLE.as_bytes())?;
    let latin: Vec<u8> = TLE.bytes().map(|byte| if byte == b'&' { 0xdc } else { byte }).collect();
    for (bytes, cause) in [
        (gzip.finish()?, "it is a .gz archive; unpack it first"),
        (b"PK\x03\x04\x14\0\0\0".into(), "it is a .zip archive"),
        ([b"\xef\xbb\xbf", &latin[..]].concat(), "line 4: this is not UTF-8 text; save"),
        (latin, "line 4: this is not UTF-8 text; save"),
        (TLE.encode_utf16().flat_map(u16::to_le_bytes).collect(), "line 1: this is not UTF-8"),
    ] {
        folder.write("sets", bytes)?;
        folder.refuses("propagate sets -o -", cause)?;
        folder.refuses("alpha --constellation oneweb --stations sets", cause)?;
    }
    // Text may start as a signature does.
    folder.write("sets", TLE.replace("SAMPLE A", "BZh"))?;
    assert_eq!(Catalogue::read(&[folder.path("sets")], ReadOptions::default())?.sets.len(), 2);
    Ok(())
}

fn published_files_read() -> Result<()> {
    let read = |name: &str| {
        Catalogue::read(&[shared(&format!("orbits/data/{name}"))], ReadOptions::default())
    };
    for (name, count) in [("starlink.tle", 10_395), ("oneweb.tle", 651), ("active.tle", 16_089)] {
        assert_eq!(read(name)?.sets.len(), count);
    }
    assert_eq!(read("omm/00005.csv")?.sets, read("omm/00005.xml")?.sets);
    for id in ["25544", "24876", "28884"] {
        let set =
            |kind| read(&format!("omm/{id}.{kind}")).map(|mut catalogue| catalogue.sets.remove(0));
        let (json, other) = (set("json")?, set("tle")?);
        assert!(json == set("xml")? && json == set("kvn")?, "{id}");
        // A TLE has fewer digits of these three.
        let (a, b) = (json.elements, other.elements);
        assert!(
            (a.epoch - b.epoch).abs() <= 1000 && (a.eccentricity - b.eccentricity).abs() < 1e-7
        );
        assert!(
            (a.bstar - b.bstar).abs() <= 1e-4 * a.bstar.abs() && json.norad_id == other.norad_id
        );
        assert_eq!(
            MeanElements { epoch: b.epoch, eccentricity: b.eccentricity, bstar: b.bstar, ..a },
            b
        );
    }
    let notes = std::fs::read_to_string(shared("orbits/NOTES.md"))?;
    let alpha5: Vec<&str> = notes.lines().filter(|line| line.contains(" T0000")).collect();
    assert_eq!(parse(&alpha5.join("\n"))?[0].norad_id, 270_000);
    Ok(())
}
