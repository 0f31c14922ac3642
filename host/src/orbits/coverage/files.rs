//! Writing coverage as tables, and as a GeoTIFF.

use super::{Coverage, Figures, Places};
use crate::device::require;
use crate::files::{Column, Output, TableTarget, TableWriter, Value, Value::Float};
use crate::orbits::sites::station_column;
use crate::raster::write_bands;
use crate::{Error, Result};
use std::path::Path;

/// Where each place's figures go.
pub enum CoverageTarget {
    /// A row for each place.
    Table(TableTarget),
    /// A GeoTIFF of a world grid, with a raster band for each figure.
    Map(Output),
}

impl CoverageTarget {
    /// Starts a file in the format of its extension, or CSV on standard output for `-`.
    pub fn create(path: &Path, places: &Places) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "tif" || extension == "tiff" {
            require!(matches!(places, Places::World { .. }), "{NEEDS_GRID}");
            return Output::create(path).map(Self::Map);
        }
        if extension != "csv" && extension != "parquet" && path != "-" {
            let cause = "the output must end in .csv, .parquet or .tif, or be `-`";
            return Err(Error::in_file(path, cause));
        }
        TableTarget::create(path).map(Self::Table)
    }
}

const NEEDS_GRID: &str = "a GeoTIFF holds a world grid; write stations to .csv or .parquet";

#[derive(Clone, Copy)]
struct Row {
    place: usize,
    lat_deg: f64,
    lon_deg: f64,
    with_zone: Figures,
    no_zone: Figures,
}

/// The name of a column or raster band, and its value at a place.
type Figure = (&'static str, fn(&Row) -> f64);
const FIGURES: [Figure; 6] = [
    ("covered_share", |row| row.with_zone.covered_share),
    ("mean_usable", |row| row.with_zone.mean_usable),
    ("longest_outage_s", |row| row.with_zone.longest_outage_s),
    ("no_zone_covered_share", |row| row.no_zone.covered_share),
    ("no_zone_mean_usable", |row| row.no_zone.mean_usable),
    ("no_zone_longest_outage_s", |row| row.no_zone.longest_outage_s),
];

/// One degree of a band's distribution: its own steps, and the share with alpha under its upper
/// edge.
#[derive(Clone, Copy)]
struct Bin {
    band: usize,
    lat_deg: f64,
    under_deg: i64,
    steps: u64,
    share: f64,
}

impl Coverage {
    /// The column of stations' names, or no column for a grid.
    fn station_column<R>(&self, index: fn(&R) -> usize) -> Vec<Column<R>> {
        let Places::Stations(sites) = self.places() else { return Vec::new() };
        vec![station_column(sites, index)]
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.places().count()).map(|place| {
            let (lat_deg, lon_deg) = self.places().lat_lon(place);
            let [with_zone, no_zone] = self.at(place);
            Row { place, lat_deg, lon_deg, with_zone, no_zone }
        })
    }

    /// Each figure's name, and its value at each place.
    pub fn grids(&self) -> impl Iterator<Item = (&'static str, Vec<f64>)> {
        FIGURES.into_iter().map(|(name, get)| (name, self.rows().map(|row| get(&row)).collect()))
    }

    /// Writes each place's figures. The caller [finishes](Output::finish) the file.
    pub fn write(&self, target: CoverageTarget) -> Result<Output> {
        let rows: Vec<Row> = self.rows().collect();
        match (target, self.places()) {
            (CoverageTarget::Table(target), _) => {
                let mut columns = self.station_column(|row: &Row| row.place);
                columns.push(Column("lat_deg", Float(|row| row.lat_deg)));
                columns.push(Column("lon_deg", Float(|row| row.lon_deg)));
                columns.extend(FIGURES.map(|(name, get)| Column(name, Float(get))));
                let mut table = TableWriter::new(target, columns)?;
                table.write(&rows)?;
                table.into_output()
            }
            (CoverageTarget::Map(output), Places::World { grid, .. }) => {
                let values: Vec<f64> =
                    rows.iter().flat_map(|row| FIGURES.map(|(_, get)| get(row))).collect();
                write_bands(grid, &values, &FIGURES.map(|(name, _)| name), output)
            }
            (CoverageTarget::Map(_), Places::Stations(_)) => Err(Error::input(NEEDS_GRID)),
        }
    }

    /// Writes the distribution of the serving satellite's alpha for each station, or each latitude
    /// of a grid. The caller [finishes](Output::finish) the file.
    pub fn write_distribution(&self, target: TableTarget) -> Result<Output> {
        let mut columns = self.station_column(|bin: &Bin| bin.band);
        columns.extend::<[Column<Bin>; 4]>([
            Column("lat_deg", Float(|bin| bin.lat_deg)),
            Column("alpha_deg", Value::Integer(|bin| bin.under_deg)),
            Column("steps", Value::Integer(|bin| bin.steps as i64)),
            Column("share_under", Float(|bin| bin.share)),
        ]);
        let mut table = TableWriter::new(target, columns)?;
        for band in 0..self.places().bands() {
            let lat_deg = self.places().latitude_of(band);
            let each = (1..).zip(self.serving_alpha(band)).zip(self.serving_share_under(band));
            let bin = |((under_deg, &steps), share)| Bin { band, lat_deg, under_deg, steps, share };
            table.write(&each.map(bin).collect::<Vec<_>>())?;
        }
        table.into_output()
    }
}
