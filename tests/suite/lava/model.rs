//! Tests the lava kernel and the stencil shape: against a plain reference loop, at the edge cases of
//! the rule, and under every launch configuration.

use super::{COLUMNS, ROWS, all_cells, assert_mass_is_kept, hill, run};
use crate::support::{Suite, variants};
use anyhow::Result;
use samebits::Device;
use samebits::device::Leg;
use samebits::kernels::lava::{BORDER, Cell, Lava};
use samebits::lava::{ParameterSet, Parameters, Period, Run, Scenario, Terrain, Vent};
use samebits::raster::{Grid, Raster};
use samebits_tests::plain_lava::PlainLava;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(a_flow_matches_the_plain_loop);
    suite.on_each_device(no_layout_or_cut_changes_a_bit);
    suite.on_each_device(the_place_on_a_larger_map_changes_no_bit);
    suite.on_each_device(lava_freezes_at_exactly_the_freezing_temperature);
    suite.on_each_device(mass_is_kept_when_a_cell_drains_dry);
    suite.on_each_device(dry_vents_do_not_keep_a_run_alive);
    suite.on_each_device(nor_does_a_pond_that_a_dry_vent_keeps_hot);
    suite.on_each_device(a_pause_does_not_end_a_run);
    suite.on_each_device(slots_refuse_what_is_out_of_range);
}

fn a_flow_matches_the_plain_loop(device: &Device) -> Result<()> {
    let (mut scenario, mut lost) = (hill()?, 0.0);
    for parameters in [scenario.parameters, ParameterSet::A.parameters()] {
        scenario.parameters = parameters;
        let (mut plain, mut run) =
            (PlainLava::new(&scenario), Run::start(device, &scenario, None)?);
        let mut arrivals = vec![0.0; COLUMNS * ROWS];
        for step in [1, 2, 30, 200, 500, 1000] {
            for done in run.step()..step {
                plain.step();
                for (index, reached) in
                    arrivals.iter_mut().enumerate().filter(|(_, reached)| **reached == 0.0)
                {
                    *reached = f64::from(
                        (done + 2) * u32::from(plain.molten[index] + plain.frozen[index] > 0.0),
                    );
                }
            }
            run.advance_to(step, |_| ())?;
            let flow = run.flow()?;
            for (i, cell) in all_cells(&scenario, &flow)
                .iter()
                .enumerate()
                .filter(|(_, cell)| !cell.ground.is_nan())
            {
                let misses = [
                    cell.ground - plain.ground[i],
                    cell.molten - plain.molten[i],
                    cell.settled - plain.frozen[i],
                ];
                assert!(
                    misses.iter().all(|miss| miss.abs() < 1e-8),
                    "step {step}, cell {i}: {misses:?}"
                );
                assert!(
                    (cell.temperature - plain.temperature[i]).abs() < 1e-6
                        && cell.reached == arrivals[i],
                    "step {step}, cell {i}"
                );
            }
            let summary = flow.summary(&scenario)?;
            assert_mass_is_kept(&summary);
            assert!((summary.volume_m3.lost - 100.0 * plain.lost).abs() < 1e-5, "step {step}");
        }
        assert!(plain.frozen.iter().filter(|&&frozen| frozen > 0.0).count() > 30);
        lost += plain.lost;
    }
    assert!(lost > 1.0, "no run reached the border");
    Ok(())
}

fn no_layout_or_cut_changes_a_bit(device: &Device) -> Result<()> {
    let scenario = Scenario::built_in(None)?;
    let expected = run(&Device::cpu(), &scenario, Some(900))?;
    assert!(expected.cells().len() > 2000);
    for (device, every) in variants(device)?.iter().cycle().zip([900, 1, 7]) {
        let mut run = Run::start(device, &scenario, None)?;
        for step in (every..900).step_by(every as usize).chain([900]) {
            run.advance_to(step, |_| ())?;
        }
        assert!(run.flow()? == expected, "in launches of {every} on {device}");
    }
    Ok(())
}

/// Moving the terrain moves the tile boundaries, so different cells take the stencil's shortcuts.
fn the_place_on_a_larger_map_changes_no_bit(device: &Device) -> Result<()> {
    let small = hill()?;
    let expected = run(device, &small, None)?;
    for (top, left) in [(1, 3), (6, 21)] {
        let grid = Grid { columns: 150, rows: 70, ..small.terrain.grid().clone() };
        let moved = |cell: usize| (cell / COLUMNS + top) * 150 + cell % COLUMNS + left;
        let mut values = vec![f64::NAN; grid.len()];
        small.terrain.altitudes().iter().enumerate().for_each(|(cell, &z)| values[moved(cell)] = z);
        let terrain = Terrain::new(Raster { grid, values }, small.terrain.sea_level_m())?;
        let vents = small
            .vents
            .iter()
            .map(|vent| Vent { cell: moved(vent.cell), ..vent.clone() })
            .collect();
        let flow = run(device, &Scenario::new("", terrain, small.parameters, vents)?, None)?;
        assert!(
            flow.cells()
                .iter()
                .copied()
                .eq(expected.cells().iter().map(|&(index, cell)| (moved(index), cell)))
        );
    }
    Ok(())
}

fn lava_freezes_at_exactly_the_freezing_temperature(device: &Device) -> Result<()> {
    let mut slots = device.slots::<Lava>((20, 20), |_| [5.0, 0.0], [0.0, BORDER], 1)?;
    let (molten, temperature) = (0.25, 1150.0);
    let start = Cell { ground: 5.0, molten, temperature, settled: 0.0, reached: 1.0 };
    let mut rule = ParameterSet::A.parameters().rule(10.0)?;
    let cooled = rule.cooled(temperature, 1.0 / molten);
    // With no source the cell takes the fast path, `rest`. A dry vent in its tile forces `settle`.
    for sources in [vec![], vec![(190, 0.0)]] {
        for (freezing, expected) in [
            (
                cooled,
                Cell { ground: 5.25, molten: 0.0, temperature: cooled, settled: molten, ..start },
            ),
            (cooled.next_down(), Cell { temperature: cooled, ..start }),
        ] {
            rule.freezing = freezing;
            slots.clear(&[0])?;
            slots.write(0, &[(210, start.into())])?;
            slots.advance(&[Leg { slot: 0, steps: [0, 1], rule, sources: sources.clone() }])?;
            let cells = slots.read(&[0], |fields| Cell::from(fields).reached > 0.0)?;
            assert_eq!(cells, [[(210, expected.into())]]);
        }
    }
    Ok(())
}

/// At a relaxation of 1 all of a cell's lava can leave in a step.
fn mass_is_kept_when_a_cell_drains_dry(device: &Device) -> Result<()> {
    let mut scenario = hill()?;
    let (relaxation_cold, relaxation_hot, critical_thickness_hot_m) = (1.0, 1.0, 0.05);
    scenario.parameters = Parameters {
        relaxation_cold,
        relaxation_hot,
        critical_thickness_hot_m,
        ..scenario.parameters
    };
    let flow = run(device, &scenario, Some(150))?;
    assert!(flow.invaded().any(|(_, cell)| cell.molten + cell.settled == 0.0));
    assert_mass_is_kept(&flow.summary(&scenario)?);
    Ok(())
}

fn dry_vents_do_not_keep_a_run_alive(device: &Device) -> Result<()> {
    let mut scenario = hill()?;
    let periods =
        vec![Period { until_s: 600.0, rate_m3_s: 0.05 }, Period { until_s: 1e7, rate_m3_s: 0.0 }];
    let vent = |column| Vent {
        name: String::new(),
        cell: 10 * COLUMNS + column,
        start_s: 0.0,
        periods: periods.clone(),
    };
    scenario.vents = (5..45).step_by(2).map(vent).collect();
    let summary = run(device, &scenario, Some(20_000))?.summary(&scenario)?;
    // The lava that stays molten in the vents is more than the stopping rule's one metre.
    assert!(
        summary.cooled && summary.steps == 1000 && summary.volume_m3.molten > 300.0,
        "{summary:?}"
    );
    Ok(())
}

fn nor_does_a_pond_that_a_dry_vent_keeps_hot(device: &Device) -> Result<()> {
    let mut scenario = hill()?;
    scenario.parameters = Parameters {
        critical_thickness_cold_m: 3.0,
        cooling_m2: 100.0,
        ..ParameterSet::A.parameters()
    };
    scenario.vents.truncate(1);
    scenario.vents[0].periods = vec![Period { until_s: 5e5, rate_m3_s: 2.0 }];
    let summary = run(device, &scenario, Some(50_000))?.summary(&scenario)?;
    assert!(summary.cooled && summary.volume_m3.molten > 1000.0, "{summary:?}");
    // Next to nothing more would have frozen.
    scenario.vents[0]
        .periods
        .extend([(9e6, 0.0), (1e7, 1.0)].map(|(until_s, rate_m3_s)| Period { until_s, rate_m3_s }));
    let later = run(device, &scenario, Some(2 * summary.steps))?.summary(&scenario)?;
    assert!(
        later.steps == 2 * summary.steps && later.volume_m3.frozen - summary.volume_m3.frozen < 0.1
    );
    Ok(())
}

/// The flow has cooled at the check of step 2000, and the eruption ends before the next.
fn a_pause_does_not_end_a_run(device: &Device) -> Result<()> {
    let mut scenario = hill()?;
    let period = |(step, rate_m3_s)| Period { until_s: 60.0 * step, rate_m3_s };
    scenario.vents.truncate(1);
    scenario.vents[0].periods = [(10.0, 0.1), (2100.0, 0.0), (2200.0, 2.0)].map(period).into();
    let summary = run(device, &scenario, None)?.summary(&scenario)?;
    assert!(
        summary.cooled && summary.steps >= 3000 && summary.volume_m3.molten < 200.0,
        "{summary:?}"
    );
    Ok(())
}

fn slots_refuse_what_is_out_of_range(device: &Device) -> Result<()> {
    assert!(device.slots::<Lava>((0, 5), |_| [0.0; 2], [0.0; 2], 1).is_err());
    // With no border at all, lava runs into the margin, and must do no harm there.
    let mut slots = device.slots::<Lava>((8, 4), |_| [9.0, 0.0], [0.0, 0.0], 1)?;
    let rule = ParameterSet::A.parameters().rule(10.0)?;
    let leg = |slot, steps, cells: &[usize]| Leg {
        slot,
        steps,
        rule,
        sources: cells.iter().map(|&cell| (cell, 5.0)).collect(),
    };
    for legs in [
        vec![leg(1, [0, 1], &[])],
        vec![leg(0, [1, 1], &[])],
        vec![leg(0, [0, 1], &[32])],
        vec![leg(0, [0, 1], &[3, 3])],
        vec![leg(0, [0, 1], &[]), leg(0, [0, 1], &[])],
    ] {
        assert!(slots.advance(&legs).is_err());
    }
    assert!(slots.write(0, &[(32, [0.0; 5])]).is_err() && slots.clear(&[1]).is_err());
    assert!(slots.advance(&[leg(0, [0, 50], &[0, 31])])?[0].total > 0);
    assert_eq!((slots.tiles(0), slots.read(&[0], |_| true)?[0].len()), (1, 32));
    Ok(())
}
