//! Rewrites the operations on which the devices' back ends would disagree, fail or be slow.

use super::llvm::{Callee, Kind, Module, Value};
use std::collections::HashSet;

/// The functions of the `libm` crate whose results IEEE 754 fixes, and which every device has as an
/// instruction. glam and nalgebra take their square roots from there, in software.
const EXACT: [&str; 6] = ["sqrt", "fma", "floor", "ceil", "trunc", "rint"];

/// Replaces each operation that back ends compute differently, or cannot compile, with a call whose
/// result is the same everywhere. Run it before optimising.
///
/// The routines that it calls are those of `samebits_kernels` and of Rust's `compiler_builtins`, which
/// must be in the module.
pub fn make_deterministic(module: &Module) {
    for instruction in module.instructions().collect::<Vec<_>>() {
        instruction.clear_fast_math();
        if let Some(name) = instruction.callee().and_then(substitute) {
            instruction.redirect(&name);
        } else if let Some(name) = routine_for(instruction) {
            instruction.replace_with_call(Callee::Function(name));
        }
    }
}

/// The routine to call in place of an instruction, if the instruction must be replaced.
fn routine_for(instruction: Value) -> Option<&'static str> {
    let is_wide = || instruction.operands().all(|from| from.type_name() == "i128");
    let [single, double] = match instruction.kind() {
        // The GPU's back end computes x − trunc(x / y) · y, which is inexact.
        Kind::FloatRemainder => ["fmodf", "fmod"],
        // It aborts with an internal error on conversions from 128-bit integers.
        Kind::SignedToFloat if is_wide() => ["__floattisf", "__floattidf"],
        Kind::UnsignedToFloat if is_wide() => ["__floatuntisf", "__floatuntidf"],
        _ => return None,
    };
    Some(if instruction.type_name() == "float" { single } else { double })
}

/// The function to call in place of `function`, if calls to it must be redirected.
fn substitute(function: Value) -> Option<String> {
    let path = function.path();
    if let Some((_, name)) =
        path.strip_prefix("libm::math::").and_then(|rest| rest.split_once("::"))
    {
        let (name, real) = name.strip_suffix('f').map_or((name, "f64"), |name| (name, "f32"));
        return EXACT.contains(&name).then(|| format!("llvm.{name}.{real}"));
    }
    let mode = |real| if real == "f32" { "sf" } else { "df" };
    Some(match path.strip_prefix("llvm.")?.split('.').collect::<Vec<_>>()[..] {
        // Rust lets `f64::min` give either zero, and the back ends are not to be relied on even for
        // the forms that order them.
        ["minnum" | "minimumnum", real] => format!("samebits_min_{real}"),
        ["maxnum" | "maximumnum", real] => format!("samebits_max_{real}"),
        ["powi", real, "i32"] => format!("__powi{}2", mode(real)),
        ["fptosi", "sat", "i128", real] => format!("__fix{}ti", mode(real)),
        ["fptoui", "sat", "i128", real] => format!("__fixuns{}ti", mode(real)),
        _ => return None,
    })
}

/// Gives plain symbols such as `fmod` and `memcmp` names that LLVM does not know. It would otherwise
/// take them for the C library's, and turn their calls back into what they replace.
pub fn rename_library_routines(module: &Module) {
    for function in module.functions().filter(|function| function.is_defined()) {
        let name = function.name();
        if name == function.path() && !name.starts_with("samebits/") {
            function.rename(&format!("routine_{name}"));
        }
    }
}

/// Makes a CPU's code compare bytes with the platform's `memcmp`, which LLVM folds or vectorises.
/// Rust uses only the sign of its result.
pub fn use_platform_memcmp(module: &Module) {
    let Some(routine) = module.get("routine_memcmp") else { return };
    let calls =
        module.instructions().filter(|each| each.callee().map(Value::id) == Some(routine.id()));
    calls.collect::<Vec<_>>().into_iter().for_each(|call| call.redirect("memcmp"));
}

/// Keeps `if y < 0.0 { y } else { 0.0 }` a select instruction. Run it after optimising.
///
/// Instruction selection would make it a minimum, which for −0 gives the other zero on the GPU and on
/// Arm. It only does so with a constant, and does not see through a fence, which costs no instruction.
pub fn guard_selects(module: &Module) {
    let selects = module.instructions().filter(|each| each.kind() == Kind::Select);
    for select in selects.collect::<Vec<_>>() {
        let [condition, first, second] = select.operands().collect::<Vec<_>>()[..] else {
            continue;
        };
        if condition.kind() != Kind::FloatCompare || first.is_constant() == second.is_constant() {
            continue;
        }
        let (index, variable) = if first.is_constant() { (2, second) } else { (1, first) };
        if let Some(suffix) = float_suffix(&select.type_name()) {
            let fence = format!("llvm.arithmetic.fence.{suffix}");
            select.set_operand(index, select.call_before(Callee::Function(&fence), &[variable]));
        }
    }
}

/// A float or a vector of floats as an intrinsic's name spells it: `v4f64` for `<4 x double>`.
fn float_suffix(kind: &str) -> Option<String> {
    match kind {
        "float" => Some("f32".into()),
        "double" => Some("f64".into()),
        _ => {
            let (lanes, element) = kind.strip_prefix('<')?.strip_suffix('>')?.split_once(" x ")?;
            Some(format!("v{lanes}{}", float_suffix(element)?))
        }
    }
}

/// Makes `-x`, `abs` and `copysign` change only the sign bit on the GPU. Run it after optimising.
///
/// Rust promises that even for a NaN, but the GPU's instructions return an arbitrary NaN, so they are
/// replaced with bitwise ones. They are kept where only arithmetic uses the result: there the payload
/// cannot be observed, and they cost nothing.
pub fn keep_nan_bits(module: &Module) {
    let intrinsic = |value: Value| value.callee()?.intrinsic();
    let is_arithmetic = |user: &Value| {
        matches!(user.kind(), Kind::FloatArithmetic | Kind::FloatCompare)
            || intrinsic(*user).is_some_and(|name| EXACT.contains(&&*name))
    };
    let others = module.instructions().filter(|user| !is_arithmetic(user));
    let seen_as_bits: HashSet<usize> = others.flat_map(Value::operands).map(Value::id).collect();
    for value in
        module.instructions().filter(|value| seen_as_bits.contains(&value.id())).collect::<Vec<_>>()
    {
        let (text, operands) = match intrinsic(value).as_deref() {
            _ if value.kind() == Kind::FloatNegation => ("xor.bN $0, $1, SIGN;", 1),
            Some("fabs") => ("and.bN $0, $1, REST;", 1),
            Some("copysign") => {
                ("{ .reg .bN s; and.bN s, $2, SIGN; and.bN $0, $1, REST; or.bN $0, $0, s; }", 2)
            }
            _ => continue,
        };
        let (bits, register) = match &*value.type_name() {
            "double" => (64, "d"),
            "float" => (32, "f"),
            _ => continue,
        };
        let sign = 1u64 << (bits - 1);
        let text = text
            .replace(".bN", &format!(".b{bits}"))
            .replace("SIGN", &format!("{sign:#x}"))
            .replace("REST", &format!("{:#x}", sign - 1));
        let constraints = format!("={}", vec![register; operands + 1].join(","));
        value.replace_with_call(Callee::Assembly { text: &text, constraints: &constraints });
    }
}

#[test]
fn only_floats_and_their_vectors_have_a_suffix() {
    assert_eq!(float_suffix("<16 x float>").as_deref(), Some("v16f32"));
    for other in ["i64", "<4 x i1>", "{ double, double }", "[2 x double]", "<{ [2 x double] }>"] {
        assert_eq!(float_suffix(other), None);
    }
}
