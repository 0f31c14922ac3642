//! `samebits` itself. Cargo builds a test only the programs of its own package.

fn main() -> std::process::ExitCode {
    samebits::cli::main()
}
