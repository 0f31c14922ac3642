//! What must not be in the PTX, because it would give other bits than the CPU or fail to load.

/// Finds the first fault in some PTX and the LLVM IR that it came from.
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
