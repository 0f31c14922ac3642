//! Mask files, as they are written and as they go wrong.

use super::{EXAMPLE_MASK, mask_text};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::orbits::epfd::Mask;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.once(the_example_is_its_stated_formula);
    suite.once(holes_and_edges_are_filled);
    suite.once(a_mask_reads_however_it_was_saved);
    suite.once(a_fault_names_its_element);
    suite.once(no_entity_is_expanded);
    suite.once(damage_never_panics);
}

fn example() -> Result<Mask> {
    Ok(Mask::parse("example", EXAMPLE_MASK)?)
}

fn the_example_is_its_stated_formula() -> Result<()> {
    let (mask, mut random) = (example()?, Random(67));
    assert!(mask.name.starts_with("Generated example") && mask.warning().is_none());
    for _ in 0..500 {
        let (latitude, alpha, delta) = (
            random.pick(&[-50.0f64, 0.0, 50.0]),
            random.between(-40.0, 40.0),
            random.between(-80.0, 80.0),
        );
        let expected =
            -178.0 + 1.8 * alpha.abs().min(20.0) - delta.abs() / 10.0 - latitude.abs() / 50.0;
        assert!((mask.pfd(latitude, alpha, delta) - expected).abs() < 1e-12);
    }
    Ok(())
}

fn holes_and_edges_are_filled() -> Result<()> {
    let tables = r#"
        <by_a a="40"><by_b b="0"><pfd c="0">-100</pfd></by_b></by_a>
        <by_a a="-10">
          <by_b b="8"><pfd c="30">-160</pfd><pfd c="-10">-120</pfd></by_b>
          <by_b b="0"><pfd c="0">-150</pfd><pfd c="10">-140</pfd></by_b>
        </by_a>"#;
    let mask = Mask::parse("holes", &mask_text("alpha_deltaLongitude", tables))?;
    for ([latitude, b, c], pfd) in [
        ([15.1, 4.0, 5.0], -100.0),
        ([14.9, 0.0, 5.0], -145.0),
        ([-90.0, 8.0, 0.0], -130.0),
        ([0.0, 2.0, 20.0], -142.5),
        ([0.0, -50.0, -50.0], -150.0),
        ([0.0, 50.0, 50.0], -160.0),
    ] {
        assert_eq!(mask.pfd(latitude, b, c), pfd, "{latitude} {b} {c}");
    }
    assert!(mask.warning().is_some_and(|warning| warning.contains("no negative alpha")));
    Ok(())
}

fn a_mask_reads_however_it_was_saved() -> Result<()> {
    let (folder, text) = (Folder::new()?, EXAMPLE_MASK);
    let utf16 =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let spellings = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('"', "'").replace("b=", "B = ").replace("pfd_mask", "PFD_Mask"),
        text.replace(">-", ">\n –").replace("\"-", "\"−"),
        text.replace(".6<", ",6<")
            .replace("<by_a", "<!-- a table --><by_a")
            .replace("\"50\"", "\"+5e1\""),
        text.replace(">-178<", "><![CDATA[-178]]><").replace(">-179<", ">&#45;179<"),
        text.replace("<pfd c=\"0\">-178</pfd>", &"<pfd c=\"0\">-178</pfd>".repeat(2)),
        text.replace(" refbw_khz=\"40\"", "")
            .replace("<satellite_system", "<satellite_system xmlns=\"urn:x\""),
    ];
    for (index, bytes) in spellings.map(String::into_bytes).into_iter().chain([utf16]).enumerate() {
        assert!(Mask::read(&folder.write("mask.xml", bytes)?)? == example()?, "{index}");
    }
    Ok(())
}

fn refusal(text: &str) -> String {
    Mask::parse("m.xml", text).unwrap_err().to_string()
}

fn a_fault_names_its_element() -> Result<()> {
    let rules = r#"<non_gso_operating_parameters min_angle_at_es="5"><min_duration a="0">9</min_duration></non_gso_operating_parameters>"#;
    for (from, to, message) in [
        ("-179<", "loud<", "line 10: <pfd>: the pfd: `loud` is not a number"),
        ("-179<", "179<", "line 10: <pfd>: the pfd is 179"),
        ("-179<", "NaN<", "<pfd>: the pfd: `NaN`"),
        ("-179<", "<", "<pfd>: the pfd: the value is missing"),
        (
            "-179<",
            "-179</pfd><pfd c=\"0\">-170<",
            "line 10: <pfd>: a second value for a = -50, b = 0, c = 0",
        ),
        ("a=\"-50\"", "a=\"-95\"", "line 7: <by_a>: a is -95"),
        ("b=\"20\"", "x=\"20\"", "<by_b>: the attribute b is missing"),
        ("b=\"20\"", "b=\"20\" b=\"21\"", "<by_b>: b is given twice"),
        ("refbw_khz=\"40\"", "refbw_khz=“40”", "<pfd_mask>: broken XML"),
        ("refbw_khz=\"40\"", "ref_bw_khz=\"1000\"", "the attribute ref_bw_khz is unknown"),
        ("ntc_id=", "refbw_khz=\"4\" ntc_id=", "<satellite_system>: the attribute refbw_khz is"),
        ("c=\"0\"", "c=\"0\" unit=\"dBW/m2/MHz\"", "<pfd>: the attribute unit is unknown"),
        ("refbw_khz=\"40\"", "refbw_khz=\"0\"", "<pfd_mask>: refbw_khz is 0"),
        ("low_freq_mhz=\"10700\"", "low_freq_mhz=\"10.7\"", "<pfd_mask>: low_freq_mhz is 10.7"),
        ("type=\"alpha", "type=\"X", "<pfd_mask>: the type `X_deltaLongitude` is not implemented"),
        ("b_name=\"alpha\"", "b_name=\"X\"", "b_name `X` is not implemented"),
        ("</by_a>", "</by_a><by_a a=\"1\"/>", "<by_a>: it holds no <pfd>"),
        ("</by_a>", "<pfd c=\"0\">-1</pfd></by_a>", "<pfd>: <by_b> belongs here"),
        ("</by_a>", "-150</by_a>", "<by_a>: the text `-150` is not in a <pfd>"),
        ("</by_a>", "</by_b>", "<by_a>: broken XML"),
        ("</satellite_system>", "", "<satellite_system>: the file is cut short"),
        ("</pfd_mask>", "</pfd_mask><pfd_mask/>", "this is a second"),
        (
            "</pfd_mask>",
            &format!("</pfd_mask>{rules}"),
            "not implemented (min_duration, min_angle_at_es)",
        ),
        ("<pfd_mask", "<eirp_mask_es", "<eirp_mask_es>: only the downlink"),
    ] {
        let error = refusal(&EXAMPLE_MASK.replacen(from, to, 1));
        assert!(error.starts_with("m.xml, line") && error.contains(message), "{to}: {error}");
    }
    assert!(refusal("").contains("it has no <pfd_mask>"));
    Ok(())
}

fn no_entity_is_expanded() -> Result<()> {
    let folder = Folder::new()?;
    let outside = folder.write("value.txt", "-179")?;
    let declared = format!(
        "<!DOCTYPE s [<!ENTITY near \"-179\"><!ENTITY far SYSTEM \"{}\">]>\n<satellite_system",
        outside.display()
    );
    let text = EXAMPLE_MASK.replace("<satellite_system", &declared);
    assert!(Mask::parse("unused", &text)? == example()?);
    for (from, to, element) in [
        ("-179<", "&near;<", "<pfd>"),
        ("-179<", "&far;<", "<pfd>"),
        ("Generated example", "&far;", "<satellite_system>"),
    ] {
        let error = refusal(&text.replace(from, to));
        assert!(error.contains(element) && error.contains("none is expanded"), "{error}");
    }
    assert!(refusal(&"<by_a>".repeat(1_000_000)).contains("<satellite_system> belongs here"));
    Ok(())
}

fn damage_never_panics() -> Result<()> {
    let (mut random, mut read) = (Random(68), 0);
    for _ in 0..3000 {
        let mut text = EXAMPLE_MASK.to_owned();
        let at = random.bits() as usize % text.len();
        let end = text.len().min(at + random.pick(&[0, 1, 3, 40, 400]));
        text.replace_range(
            at..end,
            random.pick(&["", "<", ">", "\"", "&", "9", "-", "</by_b>", "<pfd c=\"1\">"]),
        );
        if let Ok(mask) = Mask::parse("damaged", &text) {
            assert!(
                mask.pfd(random.between(-90.0, 90.0), random.between(-180.0, 180.0), 3.0) <= 0.0
            );
            read += 1;
        }
    }
    assert!((100..2500).contains(&read), "{read}");
    Ok(())
}
