//! GeoTIFF keys, as the three tags that hold them.

use crate::raster::crs::{Key, Keys, VERTICAL_CODE};
use tiff::tags::Tag;

const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
/// The format defines about 50 keys, and none with over 7 numbers.
const MAX_KEYS: usize = 200;
const MAX_DOUBLES: usize = 16;

#[derive(Default)]
pub struct KeyDirectory {
    /// A header of four numbers, and then each key's id, tag, count, and value or offset.
    pub entries: Vec<u16>,
    pub doubles: Vec<f64>,
    pub text: String,
}

impl KeyDirectory {
    /// Returns the keys, and whether coordinates are of cells' centres, or `None` if the tags are
    /// damaged.
    pub fn decode(&self) -> Option<(Keys, bool)> {
        let (mut keys, mut is_point) = (Vec::new(), false);
        let count = usize::from(self.entries.get(3).copied().unwrap_or(0));
        for &[id, tag, count, value] in
            self.entries.as_chunks().0.iter().skip(1).take(count.min(MAX_KEYS))
        {
            let (start, end) = (usize::from(value), usize::from(value) + usize::from(count));
            let key = match Tag::from_u16(tag) {
                _ if tag == 0 => Key::Short(value),
                Some(Tag::GeoKeyDirectoryTag) => Key::Short(*self.entries.get(start)?),
                Some(Tag::GeoDoubleParamsTag) => {
                    let values = self.doubles.get(start..end)?;
                    let sound = values.len() <= MAX_DOUBLES && values.iter().all(|v| v.is_finite());
                    Key::Doubles(sound.then(|| values.into())?)
                }
                Some(Tag::GeoAsciiParamsTag) => {
                    // Some writers count the tag's closing NUL.
                    let text = self.text.get(start..end.min(self.text.len()))?;
                    Key::Text(text.strip_suffix('|').unwrap_or(text).into())
                }
                _ => return None,
            };
            match id {
                0 => {}
                RASTER_TYPE => is_point = key == Key::Short(PIXEL_IS_POINT),
                _ => keys.push((id, key)),
            }
        }
        Some((Keys(keys), is_point))
    }

    /// Encodes keys, adding the one which says that coordinates are of cells' corners. Returns
    /// `None` if they do not fit in the tags.
    pub fn encode(Keys(mut keys): Keys) -> Option<Self> {
        keys.retain(|(id, _)| *id != RASTER_TYPE);
        keys.push((RASTER_TYPE, Key::Short(PIXEL_IS_AREA)));
        keys.sort_by_key(|(id, _)| *id);
        // GDAL heeds a vertical system only in version 1.1.
        let minor = keys.iter().any(|(id, _)| *id == VERTICAL_CODE).into();
        let entries = vec![1, 1, minor, keys.len().try_into().ok()?];
        let mut tags = Self { entries, ..Self::default() };
        for (id, key) in keys {
            let (tag, count, value) = match key {
                Key::Short(value) => (0, 1, value.into()),
                Key::Doubles(values) => {
                    let start = tags.doubles.len();
                    tags.doubles.extend(&values);
                    (Tag::GeoDoubleParamsTag.to_u16(), values.len(), start)
                }
                Key::Text(text) => {
                    let start = tags.text.len();
                    // A TIFF's text is ASCII.
                    let plain = |c: char| if c.is_ascii() && c != '\0' { c } else { '_' };
                    tags.text.extend(text.chars().map(plain).chain(['|']));
                    (Tag::GeoAsciiParamsTag.to_u16(), tags.text.len() - start, start)
                }
            };
            tags.entries.extend([id, tag, count.try_into().ok()?, value.try_into().ok()?]);
        }
        Some(tags)
    }
}
