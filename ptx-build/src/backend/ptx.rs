//! Checks and edits of PTX text.

use std::collections::HashMap;
use std::fmt::Display;

/// The most registers per thread, for built-in entries that are limited by latency. They gain more
/// from a higher occupancy than they lose by a few spills.
const REGISTER_LIMITS: [(&str, u32); 5] =
    [("alpha_survey", 96), ("coverage", 96), ("epfd", 96), ("lava", 128), ("refine", 168)];

/// Adds a `.maxnreg` directive to each entry in [`REGISTER_LIMITS`]. Rust has no attribute for it.
pub fn limit_registers(mut ptx: String) -> String {
    for (entry, limit) in REGISTER_LIMITS {
        if let Some(start) = ptx.find(&format!(".entry {entry}(")) {
            insert_register_limit(&mut ptx, start, limit);
        }
    }
    ptx
}

/// Gives a module's only entry the `.maxnreg` directive that its shape has left in a comment, if any.
pub fn hoist_register_limit(mut ptx: String) -> String {
    let directive = ptx.lines().find_map(|line| line.trim().strip_prefix("// .maxnreg "));
    if let (Some(limit), Some(start)) = (directive.map(str::to_owned), ptx.find(".entry ")) {
        insert_register_limit(&mut ptx, start, limit);
    }
    ptx
}

fn insert_register_limit(ptx: &mut String, entry_start: usize, limit: impl Display) {
    let body = entry_start + ptx[entry_start..].find('{').expect("an entry has a body");
    ptx.insert_str(body, &format!(".maxnreg {limit}\n"));
}

/// Renames the symbols that the compiler generated, so that the text depends on its own code alone.
///
/// A mangled name contains a hash of its crate's dependencies and paths, and an anonymous constant's
/// name contains a hash and a counter of the whole crate. Each becomes a short name and its rank in
/// order of first appearance, such as `_Rpanic_fmt$2`. Entries and exported symbols keep their names.
///
/// The `_R` of Rust's mangling is kept because ptxas's register allocation varies with the names. Without
/// it, `sky_survey` was measured to take 130 registers in place of 128, which lowers its occupancy.
pub fn with_stable_names(ptx: &str) -> String {
    let is_separator = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '$');
    let mut ranks = HashMap::new();
    let rename = |piece| {
        let word = str::trim_end_matches(piece, is_separator);
        // A function's parameters are named after it.
        let (symbol, rest) = piece.split_at(word.rfind("_param_").unwrap_or(word.len()));
        let name = match rustc_demangle::try_demangle(symbol) {
            Ok(path) => {
                let path = format!("{path:#}");
                let without_generics = path.split("::<").next().unwrap_or_default();
                without_generics.rsplit("::").next().unwrap_or_default().replace(is_separator, "_")
            }
            Err(_) if GENERATED.iter().any(|prefix| symbol.starts_with(prefix)) => {
                "constant".into()
            }
            Err(_) => return piece.to_owned(),
        };
        let next = ranks.len();
        format!("_R{name}${}{rest}", ranks.entry(symbol).or_insert(next))
    };
    ptx.split_inclusive(is_separator).map(rename).collect()
}

/// The prefixes of the names that rustc and LLVM give to anonymous constants and lookup tables.
const GENERATED: [&str; 4] = ["anon_$_", "alloc_", "switch_$_table_$_", "vtable_$_"];

/// Fails on the first thing in some PTX, or in the LLVM IR that it came from, that would give other
/// bits than the CPU does or would keep the module from loading.
pub fn check(ptx: &str, llvm_ir: &str) -> Result<(), String> {
    if !ptx.contains(".entry") {
        return Err("the library has no kernel".into());
    } else if llvm_ir.contains(" = frem ") {
        return Err("a kernel uses `%` on floats, which the GPU computes inexactly".into());
    }
    let describe = |(number, line): (u32, &str)| {
        Some(format!("PTX line {number} {}: {}", fault(line)?, line.trim()))
    };
    (1..).zip(ptx.lines()).find_map(describe).map_or(Ok(()), Err)
}

/// Describes what is wrong with one line of PTX, if anything is.
fn fault(line: &str) -> Option<&'static str> {
    let code = line.split("//").next()?.trim();
    if code.starts_with(".extern .func") {
        return Some("calls a function that is not in the module");
    }
    let instruction = code.split_whitespace().find(|word| !word.starts_with('@'))?;
    let parts: Vec<&str> = instruction.split('.').collect();
    let has = |any: &[&str]| parts[1..].iter().any(|part| any.contains(part));
    let is_float = has(&["f16", "f32", "f64"]);
    let is_arithmetic = ["add", "sub", "mul", "mad", "div"].contains(&parts[0]);
    if has(&["ftz"]) {
        Some("flushes subnormal numbers to zero")
    } else if has(&["approx"]) {
        Some("is approximate")
    } else if is_float && is_arithmetic && !has(&["rn"]) {
        Some("has no rounding mode, so the driver may fuse it")
    } else if is_float && ["atom", "red"].contains(&parts[0]) {
        Some("is a floating-point atomic, whose order is not fixed")
    } else {
        None
    }
}

#[test]
fn faults_are_found() {
    let passes =
        |line: &str, ir: &str| check(&format!(".visible .entry k(\n\t{line}\n"), ir).is_ok();
    for good in ["add.rn.f64 %a, %b, %c;", "mul.lo.s64 %a, %b, 8;", "fma.rn.f32 %a;", "// add.f64"]
    {
        assert!(passes(good, "%1 = fdiv double %a, %b"), "{good}");
    }
    for bad in [
        "add.f64 %a, %b, %c;",
        "@%p1 mul.f32 %a, %b, %c;",
        "sub.rn.ftz.f32 %a, %b, %c;",
        "div.full.f32 %a, %b, %c;",
        "sqrt.approx.f32 %a, %b;",
        "atom.global.add.f64 %a, [%b], %c;",
        ".extern .func (.param .b32 r) memcmp",
    ] {
        assert!(!passes(bad, ""), "{bad}");
    }
    assert!(!passes("ret;", "%1 = frem double %a, %b"));
}

#[test]
fn names_do_not_depend_on_hashes_or_counters() {
    let module = |hash: &str, counter: u32| {
        let function = format!("_RNvNtCs{hash}_4core9panicking9panic_fmt");
        let [a, b] = [counter, counter + 7].map(|number| format!("anon_$_{hash}_$_{number}"));
        format!(".func {function}(.b8 {function}_param_0)\nk_param_0 [{a}+8] {b}, {a};")
    };
    let expected = ".func _Rpanic_fmt$0(.b8 _Rpanic_fmt$0_param_0)\n\
        k_param_0 [_Rconstant$1+8] _Rconstant$2, _Rconstant$1;";
    assert_eq!(with_stable_names(&module("etAC1YBMMaH", 3)), expected);
    assert_eq!(with_stable_names(&module("7xDXI1Nkv8P", 40)), expected);
}
