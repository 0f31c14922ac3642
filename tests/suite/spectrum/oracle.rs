//! S.1503's downlink calculation for circular orbits, written out plainly with the platform's
//! functions. It shares no code with the product.

use samebits::kernels::DVec3;

pub const EARTH: f64 = 6_378_145.0;
pub const ARC: f64 = 42_164_200.0;

pub fn point(radius: f64, lat_deg: f64, lon_deg: f64) -> DVec3 {
    let (lat, lon) = (lat_deg.to_radians(), lon_deg.to_radians());
    radius * DVec3::new(lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin())
}

pub fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// On the sphere.
pub fn elevation(station: DVec3, target: DVec3) -> f64 {
    90.0 - degrees_between(station, target - station)
}

/// The radians a second at which a circular orbit's satellite goes round, and its node drifts.
pub fn rates(radius: f64, inclination_deg: f64) -> (f64, f64) {
    let (sin, cos) = inclination_deg.to_radians().sin_cos();
    let k = 1.5 * 0.001_082_636 * (EARTH / radius).powi(2);
    let motion = (3.986_012e14 / radius.powi(3)).sqrt() * (1.0 + k * (1.0 - 1.5 * sin * sin));
    (
        motion + k * motion * (2.0 - 2.5 * sin * sin),
        -k * motion * cos - 4.178_074_582_3e-3f64.to_radians(),
    )
}

/// An Earth-fixed position, from the node's longitude and the phase at time 0.
pub fn satellite(
    radius: f64,
    inclination_deg: f64,
    [node_deg, phase_deg]: [f64; 2],
    t: f64,
) -> DVec3 {
    let (along, drift) = rates(radius, inclination_deg);
    let (u, node, i) = (
        phase_deg.to_radians() + along * t,
        node_deg.to_radians() + drift * t,
        inclination_deg.to_radians(),
    );
    radius
        * DVec3::new(
            u.cos() * node.cos() - u.sin() * node.sin() * i.cos(),
            u.cos() * node.sin() + u.sin() * node.cos() * i.cos(),
            u.sin() * i.sin(),
        )
}

/// Signed alpha and delta-longitude, by scans of the visible arc that grow ever finer.
pub fn alpha(station: DVec3, satellite: DVec3) -> (f64, f64) {
    let (sight, longitude) = (satellite - station, station.y.atan2(station.x).to_degrees());
    let half = (EARTH * EARTH / (ARC * station.x.hypot(station.y))).acos().to_degrees();
    let angle = |lon: f64| degrees_between(sight, point(ARC, 0.0, lon) - station);
    let (mut best, mut step) = (longitude, half / 10.0);
    for _ in 0..7 {
        let tried = (-10..=10)
            .map(|k| (best + step * f64::from(k)).clamp(longitude - half, longitude + half));
        best = tried.map(|lon| (angle(lon), lon)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
        step /= 10.0;
    }
    let reach = -station.z / sight.z;
    let crosses_inside = reach > 0.0 && (station + reach * sight).length() < ARC;
    let is_positive =
        if station.z == 0.0 { sight.z < 0.0 } else { crosses_inside == (station.z > 0.0) };
    let delta =
        (best - satellite.y.atan2(satellite.x).to_degrees() + 540.0).rem_euclid(360.0) - 180.0;
    (if is_positive { angle(best) } else { -angle(best) }, delta)
}

/// The station's azimuth and elevation from the satellite.
pub fn from_satellite(station: DVec3, satellite: DVec3) -> (f64, f64) {
    let (down, east) = (-satellite.normalize(), DVec3::Z.cross(satellite).normalize());
    let sight = (station - satellite).normalize();
    (
        sight.dot(east).atan2(sight.dot(down)).to_degrees(),
        sight.dot(east.cross(down)).asin().to_degrees(),
    )
}

/// S.1428's gain for a dish `r` wavelengths across.
pub fn gain(r: f64, phi: f64) -> f64 {
    let is_large = r > 100.0;
    let peak = 20.0 * r.log10() + if is_large { 8.4 } else { 7.7 };
    let g1 = if is_large { 15.0 * r.log10() - 1.0 } else { 29.0 - 25.0 * (95.0 / r).log10() };
    let phi_r = if is_large { 15.85 * r.powf(-0.6) } else { 95.0 / r };
    match phi {
        _ if phi < 20.0 / r * (peak - g1).sqrt() => peak - 0.0025 * (r * phi).powi(2),
        _ if phi < phi_r => g1,
        ..=10.0 => 29.0 - 25.0 * phi.log10(),
        ..=34.1 if is_large => 34.0 - 30.0 * phi.log10(),
        80.0..=120.0 if is_large => -7.0,
        _ if is_large => -12.0,
        ..=33.1 => 29.0 - 25.0 * phi.log10(),
        ..=80.0 => -9.0,
        _ if r <= 25.0 => -5.0,
        ..=120.0 => -4.0,
        _ => -9.0,
    }
}

/// One latitude's table, with a value for each `b` and `c`.
pub struct Table {
    pub latitude: f64,
    pub b: Vec<f64>,
    pub c: Vec<f64>,
    pub pfd: Vec<Vec<f64>>,
}

pub fn pfd(tables: &[Table], latitude: f64, b: f64, c: f64) -> f64 {
    let away = |table: &Table| (table.latitude - latitude).abs();
    let table = tables.iter().min_by(|x, y| away(x).total_cmp(&away(y))).unwrap();
    let cell = |edges: &[f64], x: f64| {
        let x = x.clamp(edges[0], edges[edges.len() - 1]);
        let i = (0..edges.len() - 1).find(|&i| x <= edges[i + 1]).unwrap();
        (i, (x - edges[i]) / (edges[i + 1] - edges[i]))
    };
    let ((i, x), (j, y), p) = (cell(&table.b, b), cell(&table.c, c), &table.pfd);
    (1.0 - x) * (1.0 - y) * p[i][j]
        + x * (1.0 - y) * p[i + 1][j]
        + (1.0 - x) * y * p[i][j + 1]
        + x * y * p[i + 1][j + 1]
}

pub struct Case<'a> {
    pub station: DVec3,
    pub gso_lon_deg: f64,
    pub wavelengths: f64,
    pub tables: &'a [Table],
    pub by_azimuth: bool,
    pub exclusion_deg: f64,
    pub min_elevation_deg: f64,
    pub nco: usize,
}

impl Case<'_> {
    /// The EPFD of some satellites; `None` if none counts.
    pub fn epfd(&self, satellites: &[DVec3]) -> Option<f64> {
        let (station, r) = (self.station, self.wavelengths);
        let (axis, peak) = (point(ARC, 0.0, self.gso_lon_deg) - station, gain(r, 0.0));
        // Each visible satellite's level, whether it could serve, and whether it is in the beam.
        let mut visible = Vec::new();
        for &satellite in
            satellites.iter().filter(|&&satellite| elevation(station, satellite) >= 0.0)
        {
            let angles = alpha(station, satellite);
            let (b, c) = if self.by_azimuth { from_satellite(station, satellite) } else { angles };
            let latitude = satellite.normalize().z.asin().to_degrees();
            let towards = gain(r, degrees_between(satellite - station, axis));
            visible.push((
                pfd(self.tables, latitude, b, c) + towards - peak,
                angles.0.abs() >= self.exclusion_deg
                    && elevation(station, satellite) >= self.min_elevation_deg,
                towards > (peak - 30.0).min(gain(r, self.exclusion_deg)),
            ));
        }
        visible.sort_by(|x, y| y.0.total_cmp(&x.0));
        let (mut serving, mut sum) = (0, 0.0);
        for (level, could_serve, is_in_beam) in visible {
            let serves = could_serve && serving < self.nco;
            serving += usize::from(serves);
            if serves || is_in_beam {
                sum += 10f64.powf(level / 10.0);
            }
        }
        (sum > 0.0).then(|| 10.0 * sum.log10())
    }
}
