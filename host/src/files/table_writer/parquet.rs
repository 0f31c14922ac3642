//! Tables as Parquet, in row groups of a fixed size. A group's columns are encoded in parallel.

use super::{Column, Output, Value};
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::writer::{
    ColumnWriter, get_column_writer, get_typed_column_writer_mut as typed,
};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use rayon::prelude::*;
use std::io::{self, BufWriter};

const GROUP_ROWS: usize = 1 << 19;
/// How many values are gathered at a time, few enough to stay in the cache. It is a multiple of the
/// `parquet` crate's own batch of 1024.
const BATCH_ROWS: usize = 1 << 12;

pub struct Writer<R> {
    file: SerializedFileWriter<BufWriter<Output>>,
    columns: Vec<Column<R>>,
    /// The rows of the row group that is not yet written.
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

impl<R: Copy + Sync> Writer<R> {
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
        let output = BufWriter::with_capacity(1 << 20, output);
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
        let (schema, properties) = (self.file.schema_descr(), self.file.properties());
        let columns = self.columns.par_iter().zip(schema.columns());
        let encoded = columns.map(|(Column(_, value), descriptor)| {
            let mut bytes = TrackedWrite::new(Vec::new());
            let pages = Box::new(SerializedPageWriter::new(&mut bytes));
            let mut writer = get_column_writer(descriptor.clone(), properties.clone(), pages);
            encode(value, &self.group, &mut writer)?;
            let closed = writer.close()?;
            Ok((Bytes::from(bytes.into_inner()?), closed))
        });
        let encoded: Vec<_> = encoded.collect::<Result<_>>()?;
        let mut group = self.file.next_row_group()?;
        encoded.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        self.group.clear();
        group.close().map(drop)
    }

    pub fn into_output(mut self) -> io::Result<Output> {
        if !self.group.is_empty() {
            self.write_group().map_err(to_io)?;
        }
        Ok(self.file.into_inner().map_err(to_io)?.into_inner()?)
    }
}

fn encode<R>(value: &Value<R>, rows: &[R], writer: &mut ColumnWriter) -> Result<()> {
    let labels: Vec<ByteArray> = match value {
        Value::Label(labels, _) => labels.iter().map(|label| label.as_str().into()).collect(),
        _ => Vec::new(),
    };
    for rows in rows.chunks(BATCH_ROWS) {
        match value {
            Value::Float(get) => {
                let mut numbers: Vec<f64> = rows.iter().map(get).collect();
                let present: Vec<i16> =
                    numbers.iter().map(|number| i16::from(!number.is_nan())).collect();
                numbers.retain(|number| !number.is_nan());
                typed::<DoubleType>(writer).write_batch(&numbers, Some(&present), None)?
            }
            Value::Integer(get) | Value::Utc(_, get) => {
                let numbers: Vec<i64> = rows.iter().map(get).collect();
                typed::<Int64Type>(writer).write_batch(&numbers, None, None)?
            }
            Value::Label(_, get) => {
                let texts: Vec<ByteArray> =
                    rows.iter().map(|row| labels[get(row)].clone()).collect();
                typed::<ByteArrayType>(writer).write_batch(&texts, None, None)?
            }
        };
    }
    Ok(())
}
