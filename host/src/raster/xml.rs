//! Reading the small XML documents in which GDAL, the geospatial library, keeps a raster's
//! metadata.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

const MAX_DEPTH: usize = 32;

/// The path and text of each element, or `None` if the XML is malformed.
///
/// A path is in lower case, as GDAL ignores case, and has an element's `band` or `role` attribute
/// in brackets: `/pamdataset/pamrasterband[1]/scale`.
pub fn elements(xml: &str) -> Option<Vec<(String, String)>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut text, mut elements) = (Vec::new(), String::new(), Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if open.len() < MAX_DEPTH => {
                open.push(path_step(&tag)?);
                text.clear();
            }
            Event::Start(_) => return None,
            Event::Text(part) => text += &part.xml10_content(),
            Event::CData(part) => text += &part.xml10_content(),
            Event::GeneralRef(name) => {
                text += &unescape(&format!("&{};", name.xml10_content())).ok()?;
            }
            Event::End(_) => {
                elements.push((open.concat(), std::mem::take(&mut text).trim().to_owned()));
                open.pop();
            }
            Event::Eof => return (open.is_empty() && text.trim().is_empty()).then_some(elements),
            _ => {}
        }
    }
}

/// One element's part of a path, such as `/pamrasterband[1]`.
fn path_step(tag: &BytesStart) -> Option<String> {
    let mut step = format!("/{}", tag.name().0);
    for attribute in tag.attributes() {
        let attribute = attribute.ok()?;
        if ["band", "role"].iter().any(|key| attribute.key.0.eq_ignore_ascii_case(key)) {
            step += &format!("[{}]", attribute.value.trim());
        }
    }
    // Every path below repeats the step, so a long one is cut.
    Some(step.to_lowercase().chars().take(40).collect())
}
