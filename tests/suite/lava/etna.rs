//! The published eruptions, against the reference program's results and within their tolerances.

use super::{all_cells, assert_mass_is_kept, bare_ground, run};
use crate::support::{Folder, Suite, shared};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::lava::Cell;
use samebits::lava::{Flow, Run, Scenario};
use samebits::raster::Raster;

pub fn register(suite: &mut Suite) {
    suite.with_shared_data(|suite| {
        suite.on_each_device(set_a_in_2006);
        suite.on_each_device(set_b_in_2006);
        suite.on_each_device(set_b_in_2001);
        suite.on_each_device(frozen_cells_send_nothing);
        suite.once(the_ports_parameters_are_set_b);
    });
}

fn unpacked(name: &str) -> Result<String> {
    let file = std::fs::File::open(shared(&format!("lava/reference/{name}.gz")))?;
    Ok(std::io::read_to_string(flate2::read::GzDecoder::new(file))?)
}

fn reference(scenario: &Scenario, run: &str, step: u32) -> Result<Vec<Cell>> {
    let mut cells = bare_ground(scenario);
    for line in unpacked(&format!("{run}/step{step:05}_cells.csv"))?.lines().skip(1) {
        let numbers: Vec<f64> = line.split(',').map(str::parse).collect::<Result<_, _>>()?;
        let [row, column, ground, molten, temperature, settled] = numbers[..] else {
            panic!("{line}")
        };
        cells[row as usize * scenario.terrain.grid().columns + column as usize] =
            Cell { ground, molten, temperature, settled, reached: 0.0 };
    }
    Ok(cells)
}

fn thickness(cell: &Cell) -> f64 {
    cell.molten + cell.settled
}

/// Runs to each step, and holds every cell to some metres and kelvins.
fn follow(
    device: &Device,
    scenario: &Scenario,
    name: &str,
    checks: &[(u32, f64, f64)],
) -> Result<Flow> {
    let mut run = Run::start(device, scenario, None)?;
    for &(step, metres, kelvins) in checks {
        run.advance_to(step, |_| ())?;
        let flow = run.flow()?;
        assert_mass_is_kept(&flow.summary(scenario)?);
        let cells = all_cells(scenario, &flow);
        for (got, expected) in cells
            .iter()
            .zip(reference(scenario, name, step)?)
            .filter(|(cell, _)| !cell.ground.is_nan())
        {
            let misses = [
                got.ground - expected.ground,
                got.molten - expected.molten,
                got.settled - expected.settled,
            ];
            let is_near = misses.iter().all(|miss| miss.abs() <= metres)
                && (got.temperature - expected.temperature).abs() <= kelvins;
            assert!(
                is_near && (thickness(got) > 0.0) == (thickness(&expected) > 0.0),
                "step {step}: {got:?}, not {expected:?}"
            );
        }
        if step == 1000 && name != "2001-B" {
            let printed = Folder::new().and_then(|folder| {
                let path = folder
                    .write("grid.asc", unpacked(&format!("{name}/step01000_Thickness.asc"))?)?;
                Ok(Raster::read_layer(&path, scenario.terrain.grid())?)
            });
            assert!(
                cells
                    .iter()
                    .zip(printed?)
                    .all(|(cell, printed)| (cell.molten - printed).abs() <= metres + 5e-7)
            );
        }
    }
    run.advance_to(u32::MAX, |_| ())?;
    assert_mass_is_kept(&run.flow()?.summary(scenario)?);
    Ok(run.flow()?)
}

fn set_a_in_2006(device: &Device) -> Result<()> {
    let scenario = Scenario::read(&shared("lava/etna-2006/2006_000000000000.cfg"), None)?;
    let flow = follow(
        device,
        &scenario,
        "2006-A",
        &[1, 2, 10, 100, 1000, 4000].map(|step| (step, 1e-8, 1e-6)),
    )?;
    let summary = flow.summary(&scenario)?;
    assert!(
        summary.cooled && summary.steps == 16_000 && summary.invaded_cells.abs_diff(9831) <= 50,
        "{summary:?}"
    );
    assert!(
        (11.0..=12.2).contains(&summary.max_thickness_m)
            && (summary.volume_m3.emitted - 4_699_780.586_5).abs() < 1e-4
    );
    let fit = summary.fit.unwrap();
    assert!(
        fit.mapped_cells == 6585 && (fit.intersection_over_union - 0.526).abs() < 0.002,
        "{fit:?}"
    );

    // By now the run is chaotic, and only its bulk can be compared.
    let (got, expected) = (all_cells(&scenario, &flow), reference(&scenario, "2006-A", 16_000)?);
    let pairs = || got.iter().map(thickness).zip(expected.iter().map(thickness));
    let both = pairs().filter(|(a, b)| a.min(*b) > 1e-9).count() as f64;
    let overlap = both / pairs().filter(|(a, b)| a.max(*b) > 1e-9).count() as f64;
    let l1 =
        pairs().map(|(a, b)| (a - b).abs()).sum::<f64>() / pairs().map(|pair| pair.1).sum::<f64>();
    assert!(overlap >= 0.99 && l1 <= 0.12, "{overlap}, {l1}");
    Ok(())
}

fn set_b_in_2006(device: &Device) -> Result<()> {
    let scenario = Scenario::read(&shared("lava/etna-2006/set-B.cfg"), None)?;
    let flow =
        follow(device, &scenario, "2006-B", &[1000, 4000, 23_000].map(|step| (step, 1e-8, 1e-6)))?;
    let fit = flow.summary(&scenario)?.fit.unwrap();
    assert_eq!((flow.step(), fit.intersection_cells, fit.union_cells), (23_000, 3662, 8916));
    Ok(())
}

fn set_b_in_2001(device: &Device) -> Result<()> {
    let scenario = Scenario::read(&shared("lava/other/etna-2001/2001_000000000000.cfg"), None)?;
    let flow = follow(device, &scenario, "2001-B", &[(1000, 1e-8, 1e-6), (4000, 1e-5, 1e-4)])?;
    let summary = flow.summary(&scenario)?;
    // The reference program raises a tower of 2108 m here.
    assert!(
        summary.cooled && summary.steps == 38_000 && summary.max_thickness_m < 70.0,
        "{summary:?}"
    );
    Ok(())
}

/// With these parameters the reference program makes 4% more lava than it is given.
fn frozen_cells_send_nothing(device: &Device) -> Result<()> {
    let folder = Folder::new()?;
    for part in ["Morphology.asc", "Vents.asc", "EmissionRate.txt"] {
        folder.take(&shared(&format!("lava/etna-2006/2006_000000000000_{part}")))?;
    }
    let scenario =
        Scenario::read(&folder.take(&shared("lava/reference/2006-ghost/ghost.cfg"))?, None)?;
    for steps in [Some(1000), Some(50_000)] {
        let summary = run(device, &scenario, steps)?.summary(&scenario)?;
        assert_mass_is_kept(&summary);
        assert_eq!(summary.cooled, steps > Some(1000));
    }
    Ok(())
}

fn the_ports_parameters_are_set_b() -> Result<()> {
    let read = |name| Scenario::read(&shared(&format!("lava/etna-2006/{name}.cfg")), None);
    let (port, serial) = (read("PARAMETERS")?, read("set-B")?);
    assert!(port.max_steps == Some(100) && port.parameters.published_set().is_some());
    assert!(run(&Device::cpu(), &port, None)? == run(&Device::cpu(), &serial, Some(100))?);
    Ok(())
}
