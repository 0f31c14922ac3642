//! `samebits._native`. The package's Python side has NumPy's habits; this side has the memory,
//! the devices and the threads.

mod arrays;
mod bound;
mod dlpack;
mod library;
mod memory;
mod relay;
mod runtime;
mod studies;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use samebits::files::printable;
use samebits::{Error, device::Message};

/// Python's keyword for one of the library's options.
fn keyword(option: &str) -> String {
    match option {
        "station" => "`stations`".into(),
        "station_ecef" => "`stations_ecef`".into(),
        _ => format!("`{option}`"),
    }
}

/// A message with its options written as keywords. A terminal may show it, so control characters
/// in users' text are escaped.
fn spelled(message: &Message) -> String {
    printable(&message.spelled(|option, value| match value {
        Some(value) => format!("`{option}=\"{value}\"`"),
        None => keyword(option),
    }))
}

/// The exception for an error.
fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(cause) => PyValueError::new_err(spelled(&cause)),
        Error::Output { .. } => PyOSError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => PyRuntimeError::new_err(message),
    }
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Unfit", module.py().get_type::<memory::Unfit>())?;
    module.add_function(wrap_pyfunction!(arrays::launch, module)?)?;
    module.add("ConvergenceError", module.py().get_type::<bound::ConvergenceError>())?;
    module.add_class::<library::Code>()?;
    module.add_class::<bound::Bound>()?;
    module.add_function(wrap_pyfunction!(library::open_library, module)?)?;
    module.add_function(wrap_pyfunction!(bound::launch_bound, module)?)?;
    module.add_function(wrap_pyfunction!(studies::run, module)?)?;
    module.add_function(wrap_pyfunction!(studies::run_steps, module)?)
}
