//! Keeps cust's build script from looking for the CUDA toolkit.

/// Does nothing: there is no library to link.
pub fn include_cuda() {}
