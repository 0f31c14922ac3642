//! Studies by name: from a dict of keywords to the library's options, and from a report to Python.

use crate::keyword;
use crate::relay::{Setup, supervise};
use bytemuck::{Pod, cast_slice};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyByteArray, PyBytes, PyDict};
use samebits::files::{Values, printable};
use samebits::machine::Machine;
use samebits::orbits::{alpha, coverage, epfd, events, propagate};
use samebits::study::{Context, Data, LongStudy, Record, Report, Study, parts::Part};
use samebits::{Result, lava, verify};
use serde::de::DeserializeOwned;
use std::ops::Range;

/// Calls a generic function on the options of the [`LongStudy`] with a name, or else gives `$other`.
macro_rules! with_long_study {
    ($name:expr, $function:ident $arguments:tt, $other:expr) => {
        match $name {
            "survey" => $function::<alpha::Options> $arguments,
            "events" => $function::<events::Options> $arguments,
            "coverage" => $function::<coverage::Options> $arguments,
            "epfd" => $function::<epfd::Options> $arguments,
            "hazard" => $function::<lava::hazard::Options> $arguments,
            _ => $other,
        }
    };
}

/// A report as Python takes it: a dict with these keys.
#[derive(IntoPyObject)]
pub struct Results<'py> {
    /// As JSON.
    summary: String,
    tables: Vec<(&'static str, Vec<Column<'py>>)>,
    /// Each map's name, and its values as float64.
    maps: Vec<(&'static str, Bound<'py, PyByteArray>)>,
    /// As JSON.
    grid: String,
}

/// A column's name, NumPy's name for its type, its bytes, and the texts that those are indices into.
type Column<'py> = (&'static str, &'static str, Bound<'py, PyByteArray>, Option<Vec<String>>);

/// Runs a study, or one `part` of it.
#[pyfunction]
pub fn run<'py>(
    study: &str,
    options: &Bound<'py, PyDict>,
    part: Option<&str>,
    setup: Setup<'py>,
) -> PyResult<Results<'py>> {
    let part = part.map(str::parse).transpose().map_err(crate::raised)?;
    match study {
        "propagate" => whole::<propagate::Options>(options, setup),
        "run" => whole::<lava::run::Options>(options, setup),
        "calibrate" => whole::<lava::calibrate::Options>(options, setup),
        "devices" => results(setup, |_| Ok(Machine::probe())),
        "verify" => {
            let options: verify::Options = read(options)?;
            results(setup, |context| {
                options.run(context).and_then(|report| report.require_same().map(|()| report))
            })
        }
        _ => with_long_study!(study, in_parts(options, part, setup), Err(unknown(study))),
    }
}

/// Runs the steps `start..end` of a cluster's job. Each record is its own such range, and its bytes.
#[pyfunction]
pub fn run_steps<'py>(
    study: &str,
    job: &[u8],
    start: u64,
    end: u64,
    setup: Setup<'py>,
) -> PyResult<Vec<(u64, u64, Bound<'py, PyBytes>)>> {
    fn of<S: LongStudy>(job: &[u8], steps: Range<u64>, setup: Setup) -> PyResult<Vec<Record>> {
        supervise(setup, |context| S::run_steps(job, steps, context))
    }
    let py = setup.py();
    let records = with_long_study!(study, of(job, start..end, setup), Err(unknown(study)))?;
    let plain =
        |Record { steps, words }| (steps.start, steps.end, PyBytes::new(py, cast_slice(&words)));
    Ok(records.into_iter().map(plain).collect())
}

fn unknown(study: &str) -> PyErr {
    PyValueError::new_err(format!("there is no study `{study}`"))
}

fn whole<'py, S: Study + DeserializeOwned + Sync>(
    options: &Bound<'py, PyDict>,
    setup: Setup<'py>,
) -> PyResult<Results<'py>> {
    let options: S = read(options)?;
    results(setup, |context| options.run(context))
}

fn in_parts<'py, S: LongStudy + Sync>(
    options: &Bound<'py, PyDict>,
    part: Option<Part>,
    setup: Setup<'py>,
) -> PyResult<Results<'py>> {
    let Some(part) = part else { return whole::<S>(options, setup) };
    let options: S = read(options)?;
    results(setup, |context| options.run_part(part, context))
}

/// The library's options from Python's keywords.
fn read<Options: DeserializeOwned>(keywords: &Bound<PyDict>) -> PyResult<Options> {
    pythonize::depythonize(keywords).map_err(|error| {
        // serde does not say which field it refused. All have defaults, so each can be tried alone.
        let is_refused = |pair: &(Bound<PyAny>, Bound<PyAny>)| {
            [pair]
                .into_py_dict(keywords.py())
                .is_ok_and(|alone| pythonize::depythonize::<Options>(&alone).is_err())
        };
        let name = keywords.iter().find(is_refused).map(|(name, _)| keyword(&name.to_string()));
        PyValueError::new_err(printable(&format!("{}: {error}", name.unwrap_or_default())))
    })
}

fn results<'py, R: Report>(
    setup: Setup<'py>,
    run: impl FnOnce(&dyn Context) -> Result<R> + Send,
) -> PyResult<Results<'py>> {
    fn bytes<T: Pod>(py: Python, values: Vec<T>) -> Bound<PyByteArray> {
        PyByteArray::new(py, cast_slice(&values))
    }
    let py = setup.py();
    let (summary, Data { tables, maps, grid }) = supervise(setup, |context| {
        let report = run(context)?;
        Ok((serde_json::json!(report).to_string(), report.into_data()?))
    })?;
    let column = |(name, values)| match values {
        Values::Floats(values) => (name, "float64", bytes(py, values), None),
        Values::Integers(values) => (name, "int64", bytes(py, values), None),
        Values::Instants(values) => (name, "datetime64[ns]", bytes(py, values), None),
        Values::Labels(labels, codes) => (name, "uint32", bytes(py, codes), Some(labels)),
    };
    let table = |(name, columns): (_, Vec<_>)| (name, columns.into_iter().map(column).collect());
    Ok(Results {
        summary,
        tables: tables.into_iter().map(table).collect(),
        maps: maps.into_iter().map(|(name, values)| (name, bytes(py, values))).collect(),
        grid: serde_json::json!(grid).to_string(),
    })
}
