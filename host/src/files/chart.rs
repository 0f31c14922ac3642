//! A pair of axes in a [`Picture`].

use super::Picture;

/// A box at the picture's origin, and the values at its edges.
pub struct Chart {
    /// In pixels.
    pub size: (f64, f64),
    pub x: (f64, f64),
    pub y: (f64, f64),
}

/// Up to nine values in steps of 1, 2 or 5 times a power of ten, from under `low` to over `high`.
pub fn round_ticks(low: f64, high: f64) -> Vec<f64> {
    let thousandths = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let step = thousandths.map(|step| step as f64).find(|step| 7.0 * step >= 1e3 * (high - low));
    let step = step.unwrap_or(1e3 * (high - low));
    let first = (1e3 * low / step).floor() as i64;
    let last = ((1e3 * high / step).ceil() as i64).max(first + 1);
    (first..=last).map(|tick| tick as f64 * step / 1e3).collect()
}

impl Chart {
    /// The pixel of a point, kept within the box.
    pub fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let share =
            |value: f64, (from, to): (f64, f64)| ((value - from) / (to - from)).clamp(0.0, 1.0);
        (self.size.0 * share(x, self.x), self.size.1 * share(y, self.y))
    }

    pub fn curve(&self, picture: &mut Picture, points: &[(f64, f64)], colour: &str) {
        picture.line(points.iter().map(|&point| self.place(point)), colour, 2.0);
    }

    pub fn dot(
        &self,
        picture: &mut Picture,
        point: (f64, f64),
        side: f64,
        colour: colorous::Color,
    ) {
        let (x, y) = self.place(point);
        picture.block((x - side / 2.0, y - side / 2.0), (side, side), colour);
    }

    /// Draws the box, a labelled line at each tick, a title above and the x axis's caption below.
    pub fn frame(
        &self,
        picture: &mut Picture,
        [across, up]: [&[(f64, String)]; 2],
        title: &str,
        caption: &str,
    ) {
        let (width, height) = self.size;
        for (value, label) in across {
            let x = self.place((*value, self.y.0)).0;
            picture.line([(x, 0.0), (x, height)], "#b0b0b0", 0.5);
            picture.text((x, -17.0), label, 12, "black");
        }
        for (value, label) in up {
            let y = self.place((self.x.0, *value)).1;
            picture.line([(0.0, y), (width, y)], "#b0b0b0", 0.5);
            picture.text((-7.0 - 3.7 * label.chars().count() as f64, y - 4.0), label, 12, "black");
        }
        picture.line(
            [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height), (0.0, 0.0)],
            "black",
            1.0,
        );
        picture.text((width / 2.0, height + 12.0), title, 15, "black");
        picture.text((width / 2.0, -38.0), caption, 13, "black");
    }
}
