//! Compiles each kernel's loop once for each instruction set, and chooses among them at run time.

use samebits_kernels::kernel::{Kernel, RawLaunch, Shape};
use std::fmt;

/// The vector instructions that kernels use on the CPU. No result depends on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// What the build's target guarantees: NEON on Arm, and SSE2 without fused multiply-add on x86.
    Baseline,
    /// AVX2 with fused multiply-add.
    Avx2,
    /// AVX-512 F, BW, DQ and VL.
    Avx512,
}

impl InstructionSet {
    /// The instruction sets that this machine has, best first.
    pub fn available() -> Vec<Self> {
        let mut sets = vec![];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            let avx2 = has!("avx2" "fma" "bmi1" "bmi2");
            let avx512 = avx2 && has!("avx512f" "avx512bw" "avx512dq" "avx512vl");
            sets.extend(avx512.then_some(Self::Avx512));
            sets.extend(avx2.then_some(Self::Avx2));
        }
        sets.extend([Self::Baseline]);
        sets
    }

    /// Does one part of a launch with this set's copy of the kernel.
    ///
    /// # Safety
    ///
    /// The machine must have the set, and `S` must be the shape of `K`'s entry. The tables must be
    /// live arrays of `K`'s types, and the part must meet [`Shape::on_cpu`].
    pub(crate) unsafe fn call<K: Kernel, S: Shape<K>>(
        self,
        launch: &RawLaunch<S::Part, K::Params>,
    ) {
        macro_rules! compiled_for {
            ($($features:literal)?) => {{
                $(#[target_feature(enable = $features)])?
                unsafe fn part<K: Kernel, S: Shape<K>>(launch: &RawLaunch<S::Part, K::Params>) {
                    // SAFETY: the caller of `call` keeps the tables live and vouches for the part.
                    unsafe { S::on_cpu(&launch.args::<K>(), &launch.shape) }
                }
                part::<K, S>(launch)
            }};
        }
        // SAFETY: the machine has this set's features. A compiled entry takes the address of this same
        // `RawLaunch` type, since `S` is the shape that it was compiled for.
        unsafe {
            // Decided at compile time, so that the host never compiles another crate's loops.
            if const { K::CPU.is_none() } {
                match self {
                    #[cfg(target_arch = "x86_64")]
                    Self::Avx512 => {
                        compiled_for!("avx2,fma,bmi1,bmi2,avx512f,avx512bw,avx512dq,avx512vl")
                    }
                    #[cfg(target_arch = "x86_64")]
                    Self::Avx2 => compiled_for!("avx2,fma,bmi1,bmi2"),
                    _ => compiled_for!(),
                }
            } else if let Some(entries) = K::CPU {
                entries[self as usize](std::ptr::from_ref(launch).cast())
            }
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        })
    }
}
