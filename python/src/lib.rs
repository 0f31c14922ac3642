//! `samebits._native`. The package's Python side has NumPy's habits; this side has the memory,
//! the devices and the threads.

mod arrays;
mod command;
mod dlpack;
mod memory;
mod runtime;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use samebits::Error;

/// The exception for an error, with the command line's message.
fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        Error::Output { .. } => PyOSError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => PyRuntimeError::new_err(message),
    }
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("CONSTELLATIONS", samebits::orbits::FiledSystem::names())?;
    module.add("Unfit", module.py().get_type::<memory::Unfit>())?;
    module.add_function(wrap_pyfunction!(arrays::launch, module)?)?;
    module.add_class::<command::Command>()
}
