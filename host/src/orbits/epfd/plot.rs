//! The distribution of equivalent power flux density (EPFD) over time, against its limit.

use super::{Examination, Finding};
use crate::Result;
use crate::files::plot::{self, BLUE, Panel, PlotFormat, RED, ticks_in};
use kuva::plot::ScatterPlot;
use kuva::render::render_utils::auto_nice_range;

/// The corners of the staircase that gives the percentage of time for which each level is exceeded.
fn exceedance_curve(finding: &Finding) -> Vec<(f64, f64)> {
    let mut before = 100.0 * (1.0 - finding.silent_steps as f64 / finding.steps() as f64);
    let stair = |(level, _, after): (f64, u64, f64)| {
        [(level, std::mem::replace(&mut before, after)), (level, after)]
    };
    finding.distribution().into_iter().flat_map(stair).collect()
}

/// The corners of the limit, as levels and the percentages of time for which they may be exceeded.
fn limit_curve(finding: &Finding) -> Vec<(f64, f64)> {
    // No level may exceed the limit for 100% of the time, even where another point would allow it.
    let absolute = finding.points.last().filter(|last| last.percent == 100.0);
    let ceiling = absolute.map_or(0.0, |last| last.limit_dbw_m2);
    let points = finding.points.iter();
    points.map(|point| (point.limit_dbw_m2.min(ceiling), 100.0 - point.percent)).collect()
}

/// Axes that hold the limit, the levels found at its points, and an event of a single time step.
fn axes(worst: &Finding) -> Panel {
    let levels =
        worst.points.iter().flat_map(|point| [Some(point.limit_dbw_m2), point.epfd_dbw_m2]);
    let (low, high) = (levels.flatten())
        .fold((0.0f64, f64::MIN), |(low, high), level| (low.min(level), high.max(level)));
    let percentages = worst.points.iter().map(|point| 100.0 - point.percent);
    let rarest =
        percentages.filter(|&percent| percent > 0.0).fold(100.0 / worst.steps() as f64, f64::min);
    // The axis ends at a power of ten, and kuva's logarithmic axes go no lower than 1e-10.
    let decades = [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8];
    let bottom = decades.into_iter().find(|&decade| decade <= rarest / 2.0).unwrap_or(1e-9);
    let title = "Time for which the level is exceeded".into();
    let levels = auto_nice_range(low - 10.0, high + 1.0, 7);
    let mut panel = Panel::new(title, (760.0, 460.0), levels, (bottom, 100.0));
    panel.layout = panel.layout.with_ticks(7).with_log_y().with_y_tick_format(ticks_in("%"));
    panel
}

impl Examination {
    /// Draws the percentage of time for which each level is exceeded, with a curve for each geometry,
    /// and the limit of the worst geometry. `refbw_khz` is the reference bandwidth, for the axis.
    pub fn plot(&self, refbw_khz: f64, format: PlotFormat) -> Result<Vec<u8>> {
        let worst = self.worst();
        let mut panel = axes(worst);
        panel.layout.x_label = Some(format!("EPFD, dB(W/m²) in {refbw_khz} kHz"));
        for finding in self.findings.iter().filter(|finding| !std::ptr::eq(*finding, worst)) {
            panel.line(exceedance_curve(finding), "#909090", 0.8, "");
        }

        let name = plot::label(&worst.site.name);
        let verdict = self.verdict.map_or("no verdict".into(), |verdict| verdict.to_string());
        let which = if self.findings.len() > 1 { "the worst: " } else { "" };
        let legend = format!("{which}{name} towards {}°E ({verdict})", worst.gso_lon_deg);
        panel.line(exceedance_curve(worst), BLUE, 2.0, &legend);

        let limit = panel.clamped(limit_curve(worst));
        panel.line(limit.clone(), RED, 2.0, "the limit");
        panel.plots.push(ScatterPlot::new().with_data(limit).with_color(RED).into());
        plot::render(vec![panel], 1, format)
    }
}
