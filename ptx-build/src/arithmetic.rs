//! Rewrites the operations on which the devices' back ends would disagree, fail or be slow.

use crate::llvm::{Kind, Module, Opcode, Value};

/// The functions of the `libm` crate whose results IEEE 754 fixes, and which every device has as an
/// instruction. glam and nalgebra take their square roots from there, in software.
const EXACT: [&str; 6] = ["sqrt", "fma", "floor", "ceil", "trunc", "rint"];

/// Before optimising: leaves only operations that have one result, which every back end can give.
///
/// The routines that it calls are those of Rust's `compiler_builtins`, which must be in the module.
pub fn pin_down(module: &Module) {
    for instruction in module.instructions().collect::<Vec<_>>() {
        instruction.clear_fast_math();
        let Kind::Instruction(opcode) = instruction.kind() else { continue };
        let last = || instruction.operands().next_back().expect("it has an operand");
        let [suffix, mode] = match opcode {
            Opcode::Call => {
                substitute(last()).inspect(|name| instruction.redirect(name));
                continue;
            }
            Opcode::FloatRemainder | Opcode::SignedToFloat | Opcode::UnsignedToFloat => {
                if instruction.type_name() == "float" {
                    ["f", "sf"]
                } else {
                    ["", "df"]
                }
            }
            _ => continue,
        };
        match opcode {
            // The GPU's back end computes x − trunc(x / y) · y, which is inexact.
            Opcode::FloatRemainder => instruction.replace_with_call(&format!("fmod{suffix}")),
            _ if last().type_name() != "i128" => {}
            // On these it stops with an internal error.
            Opcode::SignedToFloat => instruction.replace_with_call(&format!("__floatti{mode}")),
            _ => instruction.replace_with_call(&format!("__floatunti{mode}")),
        }
    }
}

/// What to call in place of a function.
fn substitute(function: Value) -> Option<String> {
    let path = function.path();
    if let Some((_, name)) =
        path.strip_prefix("libm::math::").and_then(|rest| rest.rsplit_once("::"))
    {
        let (name, real) = name.strip_suffix('f').map_or((name, "f64"), |name| (name, "f32"));
        return EXACT.contains(&name).then(|| format!("llvm.{name}.{real}"));
    }
    let mode = |real| if real == "f32" { "sf" } else { "df" };
    Some(match path.strip_prefix("llvm.")?.split('.').collect::<Vec<_>>()[..] {
        // `f64::min` may give either zero. IEEE 754's minimumNumber puts −0 under +0.
        ["minnum", real] => format!("llvm.minimumnum.{real}"),
        ["maxnum", real] => format!("llvm.maximumnum.{real}"),
        ["powi", real, "i32"] => format!("__powi{}2", mode(real)),
        ["fptosi", "sat", "i128", real] => format!("__fix{}ti", mode(real)),
        ["fptoui", "sat", "i128", real] => format!("__fixuns{}ti", mode(real)),
        _ => return None,
    })
}

/// Gives plain symbols such as `fmod` and `memcmp` names that LLVM does not know. It would otherwise
/// take them for the C library's, and turn their calls back into what they replace.
pub fn disguise_routines(module: &Module) {
    for function in module.functions().filter(|function| function.is_defined()) {
        let name = function.name();
        if name == function.path() && !name.starts_with("samebits/") {
            function.rename(&format!("routine_{name}"));
        }
    }
}

/// After optimising: keeps `if y < 0.0 { y } else { 0.0 }` a select.
///
/// Instruction selection would make it a minimum, which for −0 gives the other zero on the GPU and on
/// Arm. It only does so with a constant, and does not see through a fence, which costs no instruction.
pub fn guard_selects(module: &Module) {
    let selects =
        module.instructions().filter(|each| each.kind() == Kind::Instruction(Opcode::Select));
    for select in selects.collect::<Vec<_>>() {
        let [condition, first, second] = select.operands().collect::<Vec<_>>()[..] else {
            continue;
        };
        if condition.kind() != Kind::Instruction(Opcode::FloatCompare)
            || first.is_constant() == second.is_constant()
        {
            continue;
        }
        let (index, variable) = if first.is_constant() { (2, second) } else { (1, first) };
        // From `<4 x double>` to `v4f64`, as an intrinsic's name spells it.
        let kind = select.type_name().replace("double", "f64").replace("float", "f32");
        if kind.contains("f32") || kind.contains("f64") {
            let kind = kind.replace('<', "v").replace(" x ", "").replace('>', "");
            select.set_operand(
                index,
                select.call_before(&format!("llvm.arithmetic.fence.{kind}"), &[variable]),
            );
        }
    }
}
