//! The syntax of well-known text (WKT), the standard notation for coordinate systems.

use std::ops::Range;

const MAX_DEPTH: usize = 16;

/// A node of the form `KEYWORD[value, …, CHILD[…], …]`.
#[derive(Default)]
pub struct Node {
    /// The keyword, in upper case.
    pub keyword: String,
    pub values: Vec<String>,
    pub children: Vec<Node>,
    /// The node's range of bytes in the text.
    pub span: Range<usize>,
}

impl Node {
    /// Parses a text into a nameless root. That may have two children, since ESRI writes a vertical
    /// system after the horizontal one.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut open, mut word, mut quoted) = (vec![Self::default()], String::new(), false);
        let mut word_start = 0;
        for (at, c) in text.char_indices() {
            if word.is_empty() {
                word_start = at;
            }
            match c {
                '"' => quoted = !quoted,
                _ if quoted => word.push(c),
                '[' | '(' if open.len() == MAX_DEPTH => return None,
                '[' | '(' => {
                    let keyword = std::mem::take(&mut word).to_uppercase();
                    open.push(Self { keyword, span: word_start..at, ..Self::default() });
                }
                ',' | ']' | ')' => {
                    if !word.is_empty() {
                        open.last_mut()?.values.push(std::mem::take(&mut word));
                    }
                    if c != ',' {
                        let mut node = open.pop()?;
                        node.span.end = at + 1;
                        open.last_mut()?.children.push(node);
                    }
                }
                _ if c.is_whitespace() => {}
                _ => word.push(c),
            }
        }
        open.pop().filter(|root| open.is_empty() && !root.children.is_empty())
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// The first node at any depth with one of the keywords.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        let is_wanted = |node: &Self| keywords.contains(&node.keyword.as_str());
        self.children.iter().find_map(|it| if is_wanted(it) { Some(it) } else { it.find(keywords) })
    }

    pub fn name(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// The value after the name.
    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        self.values.get(1)?.parse().ok()
    }
}
