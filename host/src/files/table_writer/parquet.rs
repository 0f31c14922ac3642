//! Tables as Parquet, in row groups of a fixed size.

use super::{Column, Output, Value};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use std::io;

const GROUP_ROWS: usize = 1 << 19;

pub struct Writer<R> {
    file: SerializedFileWriter<Output>,
    columns: Vec<Column<R>>,
    group: Vec<R>,
}

fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}

impl<R: Copy> Writer<R> {
    pub fn new(output: Output, columns: Vec<Column<R>>) -> io::Result<Self> {
        let mut fields = String::new();
        let mut properties = WriterProperties::builder()
            .set_created_by("samebits".into())
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        for Column(name, value) in &columns {
            fields += &match value {
                Value::Float(_) => format!("optional double {name};"),
                Value::Integer(_) => format!("required int64 {name};"),
                Value::Utc(..) => format!("required int64 {name} (TIMESTAMP(NANOS,true));"),
                Value::Label(..) => format!("required binary {name} (STRING);"),
            };
            properties = properties
                .set_column_dictionary_enabled((*name).into(), !matches!(value, Value::Float(_)));
        }
        let schema =
            parse_message_type(&format!("message samebits {{ {fields} }}")).map_err(to_io)?;
        let file = SerializedFileWriter::new(output, schema.into(), properties.build().into())
            .map_err(to_io)?;
        Ok(Self { file, columns, group: Vec::new() })
    }

    pub fn write(&mut self, mut rows: &[R]) -> io::Result<()> {
        while !rows.is_empty() {
            let (now, later) = rows.split_at(rows.len().min(GROUP_ROWS - self.group.len()));
            self.group.extend_from_slice(now);
            if self.group.len() == GROUP_ROWS {
                self.write_group().map_err(to_io)?;
            }
            rows = later;
        }
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        let rows = || self.group.iter();
        for Column(_, value) in &self.columns {
            let mut column = group.next_column()?.expect("the schema has every column");
            match value {
                Value::Float(get) => {
                    let present: Vec<i16> =
                        rows().map(|row| i16::from(!get(row).is_nan())).collect();
                    let numbers: Vec<f64> =
                        rows().map(get).filter(|number| !number.is_nan()).collect();
                    column.typed::<DoubleType>().write_batch(&numbers, Some(&present), None)?
                }
                Value::Integer(get) | Value::Utc(_, get) => column
                    .typed::<Int64Type>()
                    .write_batch(&rows().map(get).collect::<Vec<_>>(), None, None)?,
                Value::Label(labels, get) => {
                    let labels: Vec<ByteArray> =
                        labels.iter().map(|label| label.as_str().into()).collect();
                    let texts: Vec<ByteArray> =
                        rows().map(|row| labels[get(row)].clone()).collect();
                    column.typed::<ByteArrayType>().write_batch(&texts, None, None)?
                }
            };
            column.close()?;
        }
        self.group.clear();
        group.close().map(drop)
    }

    pub fn into_output(mut self) -> io::Result<Output> {
        if !self.group.is_empty() {
            self.write_group().map_err(to_io)?;
        }
        self.file.into_inner().map_err(to_io)
    }
}
