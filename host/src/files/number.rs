//! Numbers as people and spreadsheets write them.

/// Reads a finite number with a decimal point or comma, and with or without grouped thousands.
///
/// In `1,234` and `1.234` the mark could be a decimal mark or could group thousands. Such a number
/// is refused unless its mark is the file's `decimal_mark`.
pub fn parse_number(text: &str, decimal_mark: char) -> Result<f64, String> {
    let parsed = match (text.parse::<f64>(), could_be_thousands(text)) {
        (_, true) if !text.contains(decimal_mark) => {
            return Err(format!(
                "`{text}` could be a decimal or thousands; write it without grouping"
            ));
        }
        (Ok(number), _) => Some(number),
        _ => ungroup(&text.replace('−', "-")).and_then(|plain| plain.parse().ok()),
    };
    parsed.filter(|number| number.is_finite()).ok_or_else(|| match text {
        "" => "the value is missing".into(),
        _ => format!("`{text}` is not a number"),
    })
}

/// The decimal mark of a number, unless it has none or the mark could also group thousands.
pub fn evident_mark(text: &str) -> Option<char> {
    let mark = decimal_place(text).map(|at| char::from(text.as_bytes()[at]))?;
    (!could_be_thousands(text) && parse_number(text, mark).is_ok()).then_some(mark)
}

fn unsigned(text: &str) -> &str {
    text.trim_start_matches(['-', '+', '−'])
}

/// Whether the text has the form of `1,234` or `123.456`: two groups of digits.
fn could_be_thousands(text: &str) -> bool {
    let digits = unsigned(text);
    (5..=7).contains(&digits.len()) && digits.contains(['.', ',']) && is_grouped(digits)
}

const GROUP_MARKS: [char; 6] = ['.', ',', ' ', '\'', '\u{a0}', '\u{202f}'];

/// Whether the digits are in groups of three, after a first group of one to three.
fn is_grouped(digits: &str) -> bool {
    let mut groups = digits.split(GROUP_MARKS);
    let is_number = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|head| {
        (1..=3).contains(&head.len()) && is_number(head) && !head.starts_with('0')
    }) && groups.all(|group| group.len() == 3 && is_number(group))
}

/// The position of the last point or comma, unless the same mark also stands earlier and so groups
/// thousands.
fn decimal_place(text: &str) -> Option<usize> {
    text.rfind(['.', ',']).filter(|&at| !text[..at].contains(&text[at..=at]))
}

/// Rewrites a number with a decimal point and no grouping. `None` if its groups are irregular.
fn ungroup(text: &str) -> Option<String> {
    let (whole, fraction) = match decimal_place(text) {
        Some(at) => (&text[..at], format!(".{}", &text[at + 1..])),
        None => (text, String::new()),
    };
    (!whole.contains(GROUP_MARKS) || is_grouped(unsigned(whole)))
        .then(|| whole.replace(GROUP_MARKS, "") + &fraction)
}

#[test]
fn numbers_read_or_are_refused() {
    for (text, mark, expected) in [
        ("-.267E-5", '.', -0.267e-5),
        ("48,85", '.', 48.85),
        ("48,850", ',', 48.85),
        ("48.850", '.', 48.85),
        ("0,125", '.', 0.125),
        ("−1,5E+3", ',', -1500.0),
        ("1,597,885.5", '.', 1_597_885.5),
        ("-1.597.885,5", ',', -1_597_885.5),
        ("1 597 885", '.', 1_597_885.0),
    ] {
        assert_eq!(parse_number(text, mark), Ok(expected), "{text}");
    }
    for (text, mark) in [
        ("1,234", '.'),
        ("1.234", ','),
        ("1,2,3", '.'),
        ("48 51", '.'),
        ("nan", '.'),
        ("1e999", '.'),
        ("", '.'),
    ] {
        assert!(parse_number(text, mark).is_err(), "{text}");
    }
}
