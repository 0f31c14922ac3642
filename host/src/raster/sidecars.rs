//! Sidecars: the files that GDAL keeps beside a raster and reads with it, such as `.prj` and
//! `.aux.xml`.

use super::stored::{Scale, Transform, from_centres};
use super::{Crs, no_data, shell_word, xml};
use crate::files::{excerpt, read_text};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

const AUXILIARY: &str = ".aux.xml";
const MASK: &str = ".msk";

/// A path with more added to its name, which may already hold a dot.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The files, present or not, that describe a map's cells: statistics, overviews and masks.
pub fn describing(map: &Path) -> impl Iterator<Item = PathBuf> {
    let suffixes = ["", ".ovr", ".OVR", MASK, ".MSK", ".msk.ovr"].into_iter();
    let layers = suffixes.map(|suffix| with_suffix(map, suffix));
    let files = layers.flat_map(|layer| [with_suffix(&layer, AUXILIARY), layer]);
    files.chain([with_suffix(map, ".aux")]).filter(move |file| file != map)
}

/// The file with a map's stem and an extension in lower or upper case, if there is one.
pub fn with_extension(map: &Path, extension: &str) -> Option<PathBuf> {
    let cases = [extension.to_lowercase(), extension.to_uppercase()];
    cases.into_iter().map(|case| map.with_extension(case)).find(|path| path.is_file())
}

/// Reads the coordinate system in the `.prj` file beside a map. With no such file it is unstated.
pub fn read_prj(map: &Path) -> Result<Crs> {
    let Some(path) = with_extension(map, "prj") else { return Ok(Crs::default()) };
    Crs::of_prj(&read_text(&path, 1)?).map_err(|cause| Error::in_file(&path, cause))
}

/// Reads the transform in a TIFF's world file, if it has one: `.tfw`, `.tifw` or `.wld`.
pub fn read_world_file(map: &Path) -> Result<Option<Transform>> {
    let own = map.extension().unwrap_or_default().to_string_lossy();
    let ends = own.chars().take(1).chain(own.chars().last());
    let extensions = [ends.chain(['w']).collect(), format!("{own}w"), "wld".into()];
    let Some(path) = extensions.iter().find_map(|extension| with_extension(map, extension)) else {
        return Ok(None);
    };
    let text = read_text(&path, 1)?.replace(',', ".");
    let fault = || Error::in_file(&path, "a world file must hold six numbers, one to a line");
    let [x_across, y_across, x_down, y_down, x, y] =
        six_numbers(text.split_whitespace()).ok_or_else(fault)?;
    Ok(Some(from_centres([[x, x_across, x_down], [y, y_across, y_down]])))
}

fn six_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Option<[f64; 6]> {
    let numbers = words.map(|word| word.trim().parse().ok().filter(|n: &f64| n.is_finite()));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The error message for a map whose missing cells are marked by a mask.
pub fn mask_fault(map: &Path) -> String {
    let cure = format!("`gdalwarp -ot Float32 -dstnodata -9999 {} plain.tif`", shell_word(map));
    format!("a mask marks its missing cells; apply that with {cure}")
}

/// Refuses a map with a `.msk` file.
pub fn check_unmasked(map: &Path) -> Result<()> {
    let masks = [MASK, ".MSK"].map(|suffix| with_suffix(map, suffix));
    let Some(mask) = masks.iter().find(|mask| mask.is_file()) else { return Ok(()) };
    Err(Error::in_file(map, format!("in {}, {}", mask.display(), mask_fault(map))))
}

/// The contents of a map's `.aux.xml` file, which override the map's own tags. They are empty if
/// there is no such file.
pub struct Auxiliary {
    path: PathBuf,
    /// The path and text of each element, from [`xml::elements`].
    elements: Vec<(String, String)>,
}

impl Auxiliary {
    pub fn beside(map: &Path) -> Result<Self> {
        let path = with_suffix(map, AUXILIARY);
        let mut file = Self { path, elements: Vec::new() };
        if file.path.is_file() {
            let elements = xml::elements(&read_text(&file.path, 8)?);
            file.elements = elements.ok_or_else(|| file.damaged("it is not valid XML"))?;
            // The root closes last.
            if file.elements.last().is_none_or(|(root, _)| root != "/pamdataset") {
                return Err(file.damaged("it holds no <PAMDataset>"));
            }
        }
        Ok(file)
    }

    fn damaged(&self, cause: &str) -> Error {
        Error::in_file(&self.path, format!("{cause}; mend or remove this file"))
    }

    fn text(&self, path: &str) -> Option<&str> {
        let is_wanted = |own: &str| own.strip_prefix("/pamdataset/") == Some(path);
        let found = self.elements.iter().find(|(own, text)| is_wanted(own) && !text.is_empty());
        found.map(|(_, text)| text.as_str())
    }

    fn of_band(&self, name: &str) -> Option<&str> {
        self.text(&format!("pamrasterband[1]/{name}"))
    }

    /// The map's own scale, offset and unit, with those that this file replaces.
    pub fn scale(&self, own: Scale) -> Result<Scale> {
        let scale = own.overridden(|name| self.of_band(name));
        scale.ok_or_else(|| self.damaged("the scale or offset is not a usable number"))
    }

    pub fn no_data(&self) -> Result<Option<f64>> {
        let parse = |text| no_data::parse(text).map_err(|cause| self.damaged(&cause));
        self.of_band("nodatavalue").map(parse).transpose()
    }

    /// The coordinate system, from where GDAL stores it or else from where ArcGIS does.
    pub fn crs(&self) -> Result<Option<Crs>> {
        let text = self.text("srs").or(self.text("metadata/geodataxform/spatialreference/wkt"));
        text.map(|text| Crs::of_prj(text).map_err(|cause| self.damaged(cause))).transpose()
    }

    pub fn transform(&self) -> Result<Option<Transform>> {
        let Some(text) = self.text("geotransform") else { return Ok(None) };
        let fault = || self.damaged(&format!("`{}` is not six numbers", excerpt(text)));
        // GDAL lists the numbers in the order in which a `Transform` holds them.
        Ok(Some(bytemuck::cast(six_numbers(text.split(',')).ok_or_else(fault)?)))
    }

    /// Whether control points place the map, as after georeferencing it in a GIS.
    pub fn has_control_points(&self) -> bool {
        let lists = ["/gcplist/gcp", "/geodataxform/sourcegcps/double"];
        self.elements.iter().any(|(path, _)| lists.iter().any(|list| path.ends_with(list)))
    }
}
