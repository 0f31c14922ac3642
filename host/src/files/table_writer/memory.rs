//! Tables as columns in memory.

use super::{Column, Value};

/// A table's columns, each with its name.
pub type Columns = Vec<(&'static str, Values)>;

/// The values of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Real numbers, with NaN for an empty value.
    Floats(Vec<f64>),
    /// Whole numbers.
    Integers(Vec<i64>),
    /// Nanoseconds from 1970, in UTC.
    Instants(Vec<i64>),
    /// A list of texts, and each row's index into it.
    Labels(Vec<String>, Vec<u32>),
}

pub struct Writer<R> {
    columns: Vec<Column<R>>,
    values: Columns,
}

impl<R> Writer<R> {
    pub fn new(columns: Vec<Column<R>>) -> Self {
        let empty = |Column(name, value): &Column<R>| {
            let values = match value {
                Value::Float(_) => Values::Floats(Vec::new()),
                Value::Integer(_) => Values::Integers(Vec::new()),
                Value::Utc(..) => Values::Instants(Vec::new()),
                Value::Label(labels, _) => Values::Labels(labels.clone(), Vec::new()),
            };
            (*name, values)
        };
        Self { values: columns.iter().map(empty).collect(), columns }
    }

    /// Appends rows. If the system refuses the memory, that is an error and not an abort.
    pub fn write(&mut self, rows: &[R]) -> std::io::Result<()> {
        fn add<T>(to: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> std::io::Result<()> {
            to.try_reserve(more.len())?;
            to.extend(more);
            Ok(())
        }
        self.columns.iter().zip(&mut self.values).try_for_each(|(Column(_, value), (_, values))| {
            match (value, values) {
                (Value::Float(get), Values::Floats(to)) => add(to, rows.iter().map(get)),
                (Value::Integer(get), Values::Integers(to))
                | (Value::Utc(_, get), Values::Instants(to)) => add(to, rows.iter().map(get)),
                (Value::Label(_, get), Values::Labels(_, to)) => {
                    add(to, rows.iter().map(|row| get(row) as u32))
                }
                _ => unreachable!("`new` gives each column its own kind"),
            }
        })
    }

    pub fn into_columns(self) -> Columns {
        self.values
    }
}
