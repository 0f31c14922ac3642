//! The integration tests. A test that takes a device runs as `name::cpu` and `name::gpu`.

#![allow(clippy::disallowed_methods, reason = "the platform's functions are independent oracles")]

mod arc;
mod arrays;
mod cli;
mod culling;
mod damage;
mod digests;
#[cfg(target_os = "linux")]
mod driver;
mod elements;
#[cfg(target_os = "linux")]
mod faults;
mod filed;
mod lava;
mod libm;
mod math;
mod options;
mod plots;
mod raster;
mod references;
mod sgp4;
mod shapes;
#[cfg(target_os = "linux")]
mod signals;
mod spectrum;
mod stations;
mod support;
mod survey;
mod user_crates;
mod verify;

fn main() -> std::process::ExitCode {
    let mut suite = support::Suite::new();
    for register in [
        arc::register,
        arrays::register,
        cli::register,
        culling::register,
        damage::register,
        digests::register,
        #[cfg(target_os = "linux")]
        driver::register,
        elements::register,
        #[cfg(target_os = "linux")]
        faults::register,
        filed::register,
        lava::register,
        libm::register,
        math::register,
        options::register,
        plots::register,
        raster::register,
        references::register,
        sgp4::register,
        shapes::register,
        #[cfg(target_os = "linux")]
        signals::register,
        spectrum::register,
        stations::register,
        survey::register,
        user_crates::register,
        verify::register,
    ] {
        register(&mut suite);
    }
    suite.run()
}
