//! Plots, read as a person would: positions from the axes' ticks, and values from the colour bar.

use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::files::PlotFormat;
use samebits::lava::{Limit, Run, Scenario, plot_flow};

pub fn register(suite: &mut Suite) {
    suite.once(a_flow_is_drawn_where_it_lies_and_as_thick_as_it_is);
    suite.once(a_process_draws_the_same_bytes_twice);
    suite.once(a_narrow_dem_and_no_lava_are_drawn);
    suite.once(the_sky_has_north_up_and_east_right);
    suite.once(the_world_map_shows_each_cell_at_its_place);
    suite.once(the_epfd_limit_lies_on_a_logarithmic_axis);
}

/// The elements of one panel of an SVG, each from its tag's name up to the next tag.
struct Panel<'a>(Vec<&'a str>);

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    let rest = element.split_once(&format!(" {name}=\"")).map_or("", |(_, rest)| rest);
    rest.split('"').next().unwrap()
}

fn number(element: &str, name: &str) -> f64 {
    attribute(element, name).parse().unwrap()
}

/// Splits a figure. Each panel is a group that opens with another: the group of its cells.
fn panels(svg: &str) -> Vec<Panel<'_>> {
    let elements: Vec<&str> = svg.split('<').filter(|tag| !tag.starts_with("/text")).collect();
    let starts = (1..elements.len()).filter(|&at| {
        elements[at - 1].starts_with("g transform") && elements[at].starts_with("g transform")
    });
    let bounds: Vec<usize> = starts.chain([elements.len()]).collect();
    bounds.windows(2).map(|pair| Panel(elements[pair[0]..pair[1]].into())).collect()
}

impl Panel<'_> {
    /// The value and pixel of each tick whose label has an anchor: `middle` for the x axis, `end`
    /// for the y axis, and `start` for the colour bar.
    fn ticks(&self, anchor: &str) -> Vec<(f64, f64)> {
        let labelled = self.0.windows(2).filter(|pair| {
            pair[0].starts_with("line") && attribute(pair[1], "text-anchor") == anchor
        });
        let tick = |pair: &[&str]| {
            let label = pair[1].split_once('>')?.1.trim_end_matches(['°', '%']);
            Some((
                label.parse().ok()?,
                number(pair[0], if anchor == "middle" { "x1" } else { "y1" }),
            ))
        };
        labelled.filter_map(tick).collect()
    }

    /// The pixel of a point on linear axes.
    fn pixel(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [("middle", x), ("end", y)].map(|(anchor, value)| {
            let ticks = self.ticks(anchor);
            let ((low, from), (high, to)) = (ticks[0], ticks[ticks.len() - 1]);
            from + (to - from) * (value - low) / (high - low)
        })
    }

    /// The pixel at the centre of the axes, from which the cells are placed.
    fn centre(&self) -> [f64; 2] {
        let shift = attribute(self.0[0], "transform").trim_matches(|c: char| !c.is_ascii_digit());
        let (x, y) = shift.split_once(',').unwrap();
        [x, y].map(|text| text.parse().unwrap())
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.0[1..].iter().copied().take_while(|element| element.starts_with("rect"))
    }

    /// The colour of the cell at a pixel, if one is painted there.
    fn colour_at(&self, [x, y]: [f64; 2]) -> Option<[i32; 3]> {
        let [x0, y0] = self.centre();
        let spans = |cell, start, size, at: f64| {
            (0.0..number(cell, size)).contains(&(at - number(cell, start)))
        };
        let is_hit =
            |&cell: &_| spans(cell, "x", "width", x - x0) && spans(cell, "y", "height", y - y0);
        self.cells().find(is_hit).map(colour)
    }

    /// Checks that the colour at a pixel is the bar's for `value`, to 4% of the bar's length.
    #[track_caller]
    fn assert_shows(&self, pixel: [f64; 2], value: f64) {
        let (ticks, shown) = (self.ticks("start"), self.colour_at(pixel).unwrap());
        let pair = ticks.windows(2).find(|pair| value <= pair[1].0).expect("the bar reaches it");
        let ((low, from), (high, to)) = (pair[0], pair[1]);
        let expected = from + (to - from) * (value - low) / (high - low);
        let slices = self.0.iter().skip(1 + self.cells().count());
        let slices = slices.filter(|it| it.starts_with("rect") && attribute(it, "fill") != "none");
        let distance = |slice: &&&str| {
            colour(slice).iter().zip(shown).map(|(a, b)| (a - b).abs()).sum::<i32>()
        };
        let nearest = slices.min_by_key(distance).unwrap();
        let found = number(nearest, "y") + number(nearest, "height") / 2.0;
        let length = ticks[0].1 - ticks[ticks.len() - 1].1;
        assert!((found - expected).abs() < length / 25.0, "{value}: {found}, not {expected}");
    }

    fn key(&self) -> Vec<f64> {
        self.ticks("start").into_iter().map(|(value, _)| value).collect()
    }
}

fn colour(element: &str) -> [i32; 3] {
    [1, 3, 5].map(|at| i32::from_str_radix(&attribute(element, "fill")[at..at + 2], 16).unwrap())
}

fn built_in_flow() -> Result<(Scenario, samebits::lava::Flow)> {
    let scenario = Scenario::built_in(None)?;
    let mut run = Run::start(&Device::cpu(), &scenario, Some(Limit::Steps(300)))?;
    run.advance_to(u32::MAX, |_| ())?;
    let flow = run.flow()?;
    Ok((scenario, flow))
}

fn a_flow_is_drawn_where_it_lies_and_as_thick_as_it_is() -> Result<()> {
    let (scenario, flow) = built_in_flow()?;
    let svg = String::from_utf8(plot_flow(&scenario, &flow, PlotFormat::Svg)?)?;
    let (panel, grid) = (&panels(&svg)[0], scenario.terrain.grid());
    assert_eq!(panel.key(), [0.0, 0.5, 1.0, 2.0, 5.0, 10.0]);
    assert!(flow.invaded().count() > 500);
    for (index, cell) in flow.invaded().step_by(17) {
        panel.assert_shows(panel.pixel(grid.centre(*index)), cell.molten + cell.settled);
    }
    let [red, green, blue] = panel.colour_at(panel.pixel([1100.0, 2000.0])).unwrap();
    assert!(red == green && green == blue, "bare ground is grey");
    Ok(())
}

fn a_process_draws_the_same_bytes_twice() -> Result<()> {
    let (scenario, flow) = built_in_flow()?;
    for format in [PlotFormat::Svg, PlotFormat::Png] {
        assert!(plot_flow(&scenario, &flow, format)? == plot_flow(&scenario, &flow, format)?);
    }
    Ok(())
}

fn a_narrow_dem_and_no_lava_are_drawn() -> Result<()> {
    let folder = Folder::new()?;
    let header = "ncols 3\nnrows 41\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n";
    folder.write("strip.asc", header.to_owned() + &"5 5 5\n".repeat(41))?;
    let vent = "[[vent]]\nx_m = 500015\ny_m = 4000205\nrate_m3_s = 1\nduration = '1h'";
    folder.write("$a$&b.toml", format!("version = 1\ndem = 'strip.asc'\nset = 'A'\n{vent}"))?;
    folder.run("lava run $a$&b.toml --steps 0 --plot flow.svg")?;
    let svg = folder.text("flow.svg")?;
    let panel = &panels(&svg)[0];
    assert!(svg.contains(">$a$&amp;b, after 0.0 h<") && !svg.contains("NaN"));
    assert_eq!(panel.key(), [0.0, 0.05, 0.1, 0.2, 0.5, 1.0]);
    for (x, is_on_map) in
        [(499_998.0, false), (500_002.0, true), (500_028.0, true), (500_032.0, false)]
    {
        assert_eq!(panel.colour_at(panel.pixel([x, 4_000_205.0])).is_some(), is_on_map, "{x}");
    }
    Ok(())
}

fn the_sky_has_north_up_and_east_right() -> Result<()> {
    let folder = Folder::new()?;
    let shell = "altitude_km = 20000\ninclination_deg = 0\nplanes = 1\nsatellites_per_plane = 1";
    folder.write("one.toml", format!("version = 1\n[[shell]]\n{shell}"))?;
    // The satellite is over 0°N 0°E: south-east of one station, north-west of another, and unseen.
    let stations = "--station 30,-30 --station -30,30 --station 88,180";
    folder
        .run(&format!("alpha --constellation one.toml {stations} --duration 0 --plot sky.svg"))?;
    let svg = folder.text("sky.svg")?;
    let skies = panels(&svg);
    let quadrants = |sky: &Panel| -> Vec<[bool; 2]> {
        sky.cells().map(|cell| [number(cell, "x") > 0.0, number(cell, "y") > 0.0]).collect()
    };
    let found: Vec<_> = skies.iter().map(quadrants).collect();
    assert_eq!(found, [vec![[true, true]], vec![[false, false]], vec![]]);
    let label = |name| skies[0].0.iter().find(|element| element.ends_with(name)).unwrap();
    let [x, y] = skies[0].centre();
    assert!(number(label(">N"), "y") < y - 200.0 && number(label(">E"), "x") > x + 200.0);
    // One satellite in a cell of about two square degrees.
    assert_eq!(skies[0].key(), [0.0, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0]);
    assert_eq!(svg.matches("the geostationary arc is below the horizon").count(), 1);
    Ok(())
}

fn the_world_map_shows_each_cell_at_its_place() -> Result<()> {
    let folder = Folder::new()?;
    let run =
        "coverage --constellation oneweb --exclusion 18 --min-elevation 25 --grid 30 --duration 0";
    folder.run(&format!("{run} -o grid.csv --plot map.svg"))?;
    let (svg, rows) = (folder.text("map.svg")?, folder.rows("grid.csv")?);
    let maps = panels(&svg);
    assert_eq!((maps.len(), rows.len()), (4, 72));
    assert_eq!(maps[0].key(), [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]);
    for row in rows {
        let pixel = maps[1].pixel([row.number("lon_deg"), row.number("lat_deg")]);
        maps[1].assert_shows(pixel, row.number("mean_usable"));
    }
    Ok(())
}

fn the_epfd_limit_lies_on_a_logarithmic_axis() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("mask.xml", crate::spectrum::EXAMPLE_MASK)?;
    let scene = "--constellation steam-2 --station 40,-100 --gso-lon -100 --duration 10min";
    let summary = folder.json(&format!("epfd {scene} --mask mask.xml --dish 0.6 --plot e.svg"))?;
    let svg = folder.text("e.svg")?;
    let panel = &panels(&svg)[0];
    let decades = panel.ticks("end");
    let labels: Vec<f64> = decades.iter().map(|&(percent, _)| percent).collect();
    assert_eq!(labels, [0.001, 0.01, 0.1, 1.0, 10.0, 100.0]);
    let (bottom, top) = (decades[0].1, decades[5].1);
    let dots: Vec<_> = panel.0.iter().filter(|element| element.starts_with("circle")).collect();
    let points = summary["geometries"][0]["points"].as_array().unwrap();
    assert_eq!(dots.len(), points.len());
    for (dot, point) in dots.into_iter().zip(points) {
        let [level, met] = ["limit_dbw_m2", "percent"].map(|key| point[key].as_f64().unwrap());
        let y = top + (bottom - top) * (2.0 - (100.0 - met).max(0.001).log10()) / 5.0;
        assert!((number(dot, "cx") - panel.pixel([level, 0.0])[0]).abs() < 0.1, "{point}");
        assert!((number(dot, "cy") - y).abs() < 0.1, "{point}");
    }
    Ok(())
}
