//! The band's scale, offset and unit, which GDAL keeps in a tag of XML.

use crate::raster::stored::Scale;
use quick_xml::Reader;
use quick_xml::events::Event;
use tiff::tags::Tag;

pub const TAG: Tag = Tag::Unknown(42112);

/// Reads items such as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
pub fn scale(xml: &str) -> Option<Scale> {
    let (mut reader, mut scale, mut role) =
        (Reader::from_str(xml), Scale::default(), String::new());
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    loop {
        match reader.read_event().ok()? {
            Event::Start(item) => {
                let attribute = item.try_get_attribute("role").ok()?;
                role = attribute.map(|role| role.value.to_lowercase()).unwrap_or_default();
            }
            Event::Text(text) => match role.as_str() {
                "scale" => scale.factor = number(&text).filter(|factor| *factor != 0.0)?,
                "offset" => scale.offset = number(&text)?,
                "unittype" => scale.unit = text.to_string(),
                _ => {}
            },
            Event::End(_) => role.clear(),
            Event::Eof => return Some(scale),
            _ => {}
        }
    }
}
