//! The band's scale, offset and unit, which GDAL keeps in a tag of XML.

use crate::raster::stored::Scale;
use crate::raster::xml;
use tiff::tags::Tag;

pub const TAG: Tag = Tag::Unknown(42112);

/// Reads items such as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
pub fn scale(xml: &str) -> Option<Scale> {
    let elements = xml::elements(xml)?;
    Scale::default().overridden(|role| {
        let path = format!("/gdalmetadata/item[{role}]");
        elements.iter().find(|(own, _)| *own == path).map(|(_, text)| text.as_str())
    })
}
