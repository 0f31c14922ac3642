//! Registers each test for each device, and shows as ignored those that lack a GPU or data.

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use samebits::Device;
use samebits::device::{InstructionSet, LaunchShape};
use samebits_tests::shared_folder;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

/// A requirement that is not met here. A test that has one shows as ignored, or fails if
/// `variable` is set to 1 in the environment.
#[derive(Clone)]
struct Lack {
    why: String,
    variable: &'static str,
}

/// The list of tests. Each is named after its function.
pub struct Suite {
    trials: Vec<Trial>,
    gpu: Result<Device, Lack>,
    /// What the tests being registered lack.
    lack: Option<Lack>,
}

impl Suite {
    pub fn new() -> Self {
        let lack = |error: samebits::Error| Lack {
            why: error.to_string(),
            variable: "SAMEBITS_REQUIRE_GPU",
        };
        Self { trials: Vec::new(), gpu: Device::gpu(0).map_err(lack), lack: None }
    }

    /// Registers a test that takes no device.
    pub fn once(&mut self, test: impl Fn() -> Result<()> + Send + 'static) {
        self.add(name_of(&test), self.lack.clone(), test);
    }

    /// Registers a test twice, as `name::cpu` and `name::gpu`.
    pub fn on_each_device(&mut self, test: impl Fn(&Device) -> Result<()> + Copy + Send + 'static) {
        self.add(name_of(&test) + "::cpu", self.lack.clone(), move || test(&Device::cpu()));
        self.on_gpu(test);
    }

    /// Registers a test for the GPU alone, as `name::gpu`.
    pub fn on_gpu(&mut self, test: impl Fn(&Device) -> Result<()> + Send + 'static) {
        let gpu = self.gpu.clone();
        let lack = gpu.clone().err().or(self.lack.clone());
        self.add(name_of(&test) + "::gpu", lack, move || test(&gpu.ok().expect("not lacking")));
    }

    /// Registers tests that read outside data through [`shared`].
    pub fn with_shared_data(&mut self, register: impl FnOnce(&mut Self)) {
        let folder = shared_folder();
        let why = format!("no outside data in {}: see docs/test-data.md", folder.display());
        let why = (!folder.join("orbits").is_dir()).then_some(why);
        self.unless_lacking(why, "SAMEBITS_REQUIRE_SHARED", register);
    }

    /// Registers tests that build a crate, which needs this checkout, cargo and `rust-src`.
    pub fn with_toolchain(&mut self, register: impl FnOnce(&mut Self)) {
        let sources = Path::new(env!("CARGO")).with_file_name("../lib/rustlib/src/rust/library");
        let has_sources =
            sources.is_dir() || std::env::var_os("__CARGO_TESTS_ONLY_SRC_ROOT").is_some();
        let is_lacking = !has_sources || !Path::new(env!("CARGO_MANIFEST_DIR")).is_dir();
        let why = is_lacking.then(|| "no checkout, or no rust-src".into());
        self.unless_lacking(why, "SAMEBITS_REQUIRE_TOOLCHAIN", register);
    }

    /// Registers tests that cannot run if there is a reason `why`. `variable` makes that a failure.
    pub fn unless_lacking(
        &mut self,
        why: Option<String>,
        variable: &'static str,
        register: impl FnOnce(&mut Self),
    ) {
        let outer = self.lack.clone();
        self.lack = outer.clone().or(why.map(|why| Lack { why, variable }));
        register(self);
        self.lack = outer;
    }

    fn add(
        &mut self,
        name: String,
        lack: Option<Lack>,
        test: impl FnOnce() -> Result<()> + Send + 'static,
    ) {
        self.trials.push(match lack {
            None => Trial::test(name, || test().map_err(|error| format!("{error:?}").into())),
            Some(Lack { why, variable }) => {
                let required = std::env::var_os(variable).is_some_and(|value| value == "1");
                Trial::test(name, move || Err(why.into())).with_ignored_flag(!required)
            }
        });
    }

    pub fn run(self) -> ExitCode {
        let arguments = Arguments::from_args();
        match &self.gpu {
            Ok(gpu) => eprintln!("devices: {}, {gpu}", Device::cpu()),
            Err(lack) => eprintln!("devices: {}; {}", Device::cpu(), lack.why),
        }
        libtest_mimic::run(&arguments, self.trials).exit_code()
    }
}

fn name_of<F>(_: &F) -> String {
    std::any::type_name::<F>().trim_start_matches("suite::").into()
}

/// A file of the outside data.
pub fn shared(path: &str) -> PathBuf {
    shared_folder().join(path)
}

/// The workspace's folder, for the tests that are registered [with a toolchain](Suite::with_toolchain).
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are inside the workspace")
}

/// The same device set up in other ways, none of which may change a result: a GPU with other launch
/// shapes, or the CPU with other instruction sets and thread counts.
pub fn variants(device: &Device) -> Result<Vec<Device>> {
    let variants: Result<_, _> = if device.is_gpu() {
        let shape = |&(warps_per_block, max_blocks)| LaunchShape { warps_per_block, max_blocks };
        let shapes = [(1, 1 << 24), (3, 7), (8, 1000)].iter().map(shape);
        // The second is cut into many launches, as under a display's watchdog.
        let sliced = device.with_launches_of(Duration::from_millis(1));
        shapes
            .zip([device, &sliced, device])
            .map(|(shape, on)| on.with_launch_shape(shape))
            .collect()
    } else {
        let sets = InstructionSet::available().into_iter().zip([1, 5, 2]);
        sets.map(|(set, threads)| Device::cpu_with(set, threads)).collect()
    };
    Ok(variants?)
}
