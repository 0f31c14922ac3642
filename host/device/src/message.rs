//! The text of an error or a warning, with the options that it names kept as data.

use std::fmt::{self, Display};
use std::ops::{Add, Deref, Range};

/// Text for a user, which may name options. It dereferences to a `str`.
///
/// The library, the command line and Python each write an option in their own way. The text has the
/// library's spelling, and [`spelled`](Self::spelled) gives any other. Join the pieces with `+`:
///
/// ```
/// use samebits_device::option;
///
/// let message = "give " + option("min_elevation") + ", in degrees";
/// assert_eq!(&*message, "give `min_elevation`, in degrees");
/// assert_eq!(message.spelled(|name, _| name.to_uppercase()), "give MIN_ELEVATION, in degrees");
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Message {
    text: String,
    mentions: Vec<Mention>,
}

/// An option that a message names, and where in its text.
#[derive(Clone, PartialEq, Eq)]
struct Mention {
    bytes: Range<usize>,
    name: &'static str,
    value: Option<&'static str>,
}

/// A [`Message`] that names an option, by its field in the library's `Options`.
pub fn option(name: &'static str) -> Message {
    Message::mention(format!("`{name}`"), name, None)
}

/// A [`Message`] that names an option and one of the words that it takes.
pub fn option_with(name: &'static str, value: &'static str) -> Message {
    Message::mention(format!("`{name}` = {value}"), name, Some(value))
}

impl Message {
    fn mention(text: String, name: &'static str, value: Option<&'static str>) -> Self {
        Self { mentions: vec![Mention { bytes: 0..text.len(), name, value }], text }
    }

    /// The text, with each option written by `spell`, which gets its name and any value.
    pub fn spelled(&self, spell: impl Fn(&str, Option<&str>) -> String) -> String {
        let mut text = self.text.clone();
        for Mention { bytes, name, value } in self.mentions.iter().rev() {
            text.replace_range(bytes.clone(), &spell(name, *value));
        }
        text
    }
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self { text: text.into(), mentions: Vec::new() }
    }
}

impl<T: Into<Self>> Add<T> for Message {
    type Output = Self;

    fn add(mut self, next: T) -> Self {
        let (next, offset) = (next.into(), self.text.len());
        self.text += &next.text;
        self.mentions.extend(next.mentions.into_iter().map(|mention| Mention {
            bytes: mention.bytes.start + offset..mention.bytes.end + offset,
            ..mention
        }));
        self
    }
}

impl Add<Message> for &str {
    type Output = Message;

    fn add(self, next: Message) -> Message {
        Message::from(self) + next
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}
