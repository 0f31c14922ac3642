//! The distributions of EPFD against the limit.

use super::{Examination, Finding};
use crate::Result;
use crate::files::{Chart, Picture, PlotFormat, printable, round_ticks};
use samebits_kernels::math::ln;

const LIMIT: colorous::Color = colorous::Color { r: 0xd8, g: 0x1b, b: 0x3c };
const WORST: &str = "#1f5fa8";

/// The height of a percentage of time. None at all is far under the chart.
fn height(percent: f64) -> f64 {
    std::f64::consts::LOG10_E * ln(percent.max(1e-20))
}

fn curve(finding: &Finding) -> Vec<(f64, f64)> {
    let mut before = 100.0 * (1.0 - finding.silent_steps() as f64 / finding.steps() as f64);
    let stair = |(level, _, after): (f64, u64, f64)| {
        [(level, height(std::mem::replace(&mut before, after))), (level, height(after))]
    };
    finding.distribution().into_iter().flat_map(stair).collect()
}

impl Examination {
    /// Draws the time for which each level is exceeded, with the limit of the worst geometry.
    pub fn plot(&self, refbw_khz: f64, format: PlotFormat) -> Result<Vec<u8>> {
        let worst = self.worst();
        let limit: Vec<_> = worst
            .points
            .iter()
            .map(|point| (point.limit_dbw_m2, height(100.0 - point.percent)))
            .collect();
        let levels = worst
            .points
            .iter()
            .flat_map(|point| [Some(point.limit_dbw_m2), point.epfd_dbw_m2])
            .flatten();
        let (low, high) =
            levels.fold((0.0f64, f64::MIN), |(low, high), level| (low.min(level), high.max(level)));
        let ticks = round_ticks(low - 10.0, high + 1.0);
        let rarest = limit
            .iter()
            .map(|point| point.1)
            .filter(|&y| y > -19.0)
            .fold(height(100.0 / worst.steps() as f64), f64::min);
        let decades = (-(rarest - 0.3).floor() as i32).max(1);
        let chart = Chart {
            size: (760.0, 460.0),
            x: (ticks[0], ticks[ticks.len() - 1]),
            y: (f64::from(-decades), 2.0),
        };

        let mut picture = Picture::new(900.0, 620.0);
        picture.origin = (110.0, 510.0);
        let across: Vec<_> = ticks.iter().map(|&tick| (tick, tick.to_string())).collect();
        let label = |power: i32| match usize::try_from(power) {
            Ok(zeros) => format!("1{}%", "0".repeat(zeros)),
            Err(_) => format!("0.{}1%", "0".repeat((-1 - power) as usize)),
        };
        let up: Vec<_> = (-decades..=2).map(|power| (power.into(), label(power))).collect();
        let caption = format!("EPFD, dB(W/m²) in {refbw_khz} kHz");
        chart.frame(&mut picture, [&across, &up], "Time for which the level is exceeded", &caption);

        for finding in self.findings.iter().filter(|finding| !std::ptr::eq(*finding, worst)) {
            picture.line(
                curve(finding).into_iter().map(|point| chart.place(point)),
                "#909090",
                0.8,
            );
        }
        chart.curve(&mut picture, &curve(worst), WORST);
        // The limit for all of the time is a wall, and a tighter one cuts the curve off.
        let wall = worst
            .points
            .last()
            .filter(|last| last.percent == 100.0)
            .map_or(0.0, |last| last.limit_dbw_m2);
        let limit: Vec<_> = limit.into_iter().map(|(level, y)| (level.min(wall), y)).collect();
        chart.curve(&mut picture, &limit, &format!("#{LIMIT:x}"));
        limit.iter().for_each(|&point| chart.dot(&mut picture, point, 6.0, LIMIT));

        let name: String = printable(&worst.geometry.site.name).chars().take(44).collect();
        let verdict = self.verdict().map_or("no verdict".into(), |verdict| verdict.to_string());
        let which = if self.findings.len() > 1 { "the worst: " } else { "" };
        let legend = format!("{which}{name} towards {}°E ({verdict})", worst.geometry.gso_lon_deg);
        picture.text((380.0, -66.0), &legend, 13, WORST);
        picture.text((380.0, -86.0), "the limit", 13, &format!("#{LIMIT:x}"));
        picture.render(format)
    }
}
