//! SCIARA's file sets, in both dialects.

use super::{HEADER, altitude, assert_mass_is_kept, grid_text, run};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::lava::{ParameterSet, Scenario};

pub fn register(suite: &mut Suite) {
    suite.once(both_dialects_give_the_flow_of_the_toml);
    suite.once(a_set_with_lava_starts_from_it);
    suite.once(faults_name_their_file);
}

const CONFIG: &str = "maximum_steps_(0_for_loop) 7\nstopping_threshold_(height) 0\nrefreshing_step 0\n\
    thickness_visual_threshold 0\nPclock 120\nPTsol 1143\nPTvent 1360\nPr(Tsol) 0.5\nPr(Tvent) 0.95\n\
    Phc(Tsol) 40\nPhc(Tvent) 1.5\nPcool 2.8\nPrho 2600\nPepsilon 0.9\nPsigma 5.68E-08\nPcv 1150\nalgorithm MIN\n";
const RATES: &str = "[TIME]\n3600\n[VENT_ID]\n2\n[EMISSION_RATE]\n1 0.5\n[VENT_ID]\n7\n[EMISSION_RATE]\n0 2 0\n[END]";

/// Two cells share the id 2.
fn vent_ids(row: usize, column: usize) -> f64 {
    match (row, column) {
        (10, 8 | 9) => 2.0,
        (20, 15) => 7.0,
        _ => 0.0,
    }
}

fn write_set(folder: &Folder) -> Result<()> {
    folder.write("a_0.cfg", format!("{CONFIG}# Set A\n"))?;
    folder.write("a_0_Morphology.asc", HEADER.to_owned() + &grid_text(altitude))?;
    folder.write("a_0_Vents.stt", HEADER.replace("-9999", "0") + &grid_text(vent_ids))?;
    folder.write("a_0_EmissionRate.txt", RATES.replace('\n', " \r\n")).map(drop)
}

fn both_dialects_give_the_flow_of_the_toml() -> Result<()> {
    let (folder, cpu) = (Folder::new()?, Device::cpu());
    write_set(&folder)?;
    let port = CONFIG
        .split_once("Pclock")
        .unwrap()
        .1
        .replace('(', "_")
        .replace(')', "")
        .replace("algorithm MIN", "");
    folder
        .write("PARAMETERS.cfg", format!("nsteps 150\nncols 61\nnrows 50\nPc 10\nPclock{port}"))?;
    folder.write("MORPHOLOGY.stt", grid_text(altitude))?;
    folder.write("VENTS.stt", grid_text(vent_ids))?;
    folder.write("EMISSIONS_RATE.stt", RATES)?;
    let vent = |x, y, rates| {
        format!("[[vent]]\nx_m = {x}\ny_m = {y}\nrate_m3_s = {rates}\nduration = '1h'\n")
    };
    let vents =
        [vent(1085, 5395, "[1, 0.5]"), vent(1095, 5395, "[1, 0.5]"), vent(1155, 5295, "[0, 2]")]
            .concat();
    folder.write("own.toml", format!("dem = 'a_0_Morphology.asc'\nset = 'A'\n{vents}"))?;
    folder.write("wrapped.toml", "sciara = 'a_0.cfg'")?;

    let read = |name| Scenario::read(&folder.path(name), None);
    let expected = run(&cpu, &read("own.toml")?, Some(150))?;
    assert!(
        expected.cells().len() > 100 && read("a_0.cfg")?.parameters == ParameterSet::A.parameters()
    );
    assert!(run(&cpu, &read("PARAMETERS.cfg")?, None)? == expected);
    for name in ["a_0.cfg", "wrapped.toml"] {
        assert!(
            read(name)?.max_steps.is_none() && run(&cpu, &read(name)?, Some(150))? == expected,
            "{name}"
        );
    }
    assert_eq!(folder.json("lava run PARAMETERS.cfg --steps 160")?["steps"], 160);
    folder.write("other.cfg", CONFIG)?;
    folder.refuses("lava run other.cfg", "no other_Morphology.asc beside it")
}

fn a_set_with_lava_starts_from_it() -> Result<()> {
    let folder = Folder::new()?;
    write_set(&folder)?;
    let pond = |value: f64| {
        HEADER.to_owned()
            + &grid_text(|row, column| value * f64::from(row == 38 && (8..12).contains(&column)))
    };
    folder.write("a_0_Thickness.asc", pond(6.0))?;
    folder.refuses("lava run a_0.cfg", "no temperature")?;
    folder.write("a_0_Temperature.asc", pond(1350.0))?;
    folder.write("a_0_SolidifiedLavaThickness.asc", pond(0.5))?;
    let scenario = Scenario::read(&folder.path("a_0.cfg"), None)?;
    let flow = run(&Device::cpu(), &scenario, Some(20))?;
    assert_mass_is_kept(&flow.summary(&scenario)?);
    assert_eq!(flow.summary(&scenario)?.volume_m3.at_start, 2600.0);
    assert!(flow.invaded().any(|(index, _)| index / 61 == 39));
    Ok(())
}

fn faults_name_their_file() -> Result<()> {
    let folder = Folder::new()?;
    for (name, from, to, cause) in [
        ("a_0.cfg", "Pcool 2.8", "Pcool", "a_0.cfg, line 12: Pcool: `Prho` is not a number"),
        ("a_0.cfg", "Pcool 2.8", "", "a_0.cfg: Pcool is missing"),
        ("a_0.cfg", "Pcool", "Pcold", "line 12: Pcold: SCIARA has no such key"),
        ("a_0.cfg", "MIN", "MAX", "MIN or PROP"),
        ("a_0.cfg", "PTvent 1360", "PTvent 1087", "a_0.cfg: vent_k (PTvent) must be above"),
        ("a_0.cfg", "Pclock", "ncols 60 nrows 50 Pc 10 Pclock", "and the .cfg says 60 × 50"),
        (
            "a_0_EmissionRate.txt",
            "0.5",
            "-0.5",
            "EmissionRate.txt, line 6: the rate -0.5 m³/s is negative",
        ),
        ("a_0_EmissionRate.txt", "[END]", "", "may be cut short"),
        ("a_0_EmissionRate.txt", "\n7", "\n8", "vent 7 has no rates"),
        ("a_0_Vents.stt", " 7 ", " 0 ", "vent 7 is nowhere"),
        ("a_0_Vents.stt", "value 0\n0", "value 0\n7", "vent 7: (1005, 5495) is on the border"),
        ("a_0_Vents.stt", "xllcorner 1000", "xllcorner 1500", "a_0_Vents.stt"),
        ("a_0_Morphology.asc", "nrows 50", "nrows 51", "a_0_Morphology.asc"),
    ] {
        write_set(&folder)?;
        folder.write(name, folder.text(name)?.replace(from, to))?;
        folder.refuses("lava run a_0.cfg", cause)?;
    }
    Ok(())
}
