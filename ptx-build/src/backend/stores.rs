//! Works round a fault of NVIDIA's assembler, in the stores that keep only the low bits of a register.
//!
//! LLVM writes `x.to_bits() as u32` and a store as one `st.b32` of a 64-bit register, which by PTX's rules
//! chops the bits. But if a float instruction wrote that register, ptxas 12.9 and 13.0 and their drivers
//! convert its value to an integer. An explicit `cvt` between integer types is compiled correctly.

/// Puts an explicit truncation before each store of a register that is wider than the store.
pub fn with_explicit_truncations(ptx: &str) -> String {
    ptx.split_inclusive('\n').map(|line| rewritten(line).unwrap_or_else(|| line.into())).collect()
}

/// The replacement for one line, if it is such a store.
fn rewritten(line: &str) -> Option<String> {
    let instruction = line.split_whitespace().find(|word| !word.starts_with('@'))?;
    let kind = instruction.strip_prefix("st.")?.rsplit('.').next()?;
    // No register is narrower than 16 bits.
    let bits = kind.strip_prefix(['b', 'u', 's'])?.parse::<u32>().ok()?.max(16);
    let (head, operands) = line.split_once("],")?;
    let (mut conversions, mut count) = (String::new(), 0);
    let narrowed = |piece: &str| {
        let operand = piece.trim_end_matches(is_separator);
        let width = match operand.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "%rd" => 64,
            "%r" => 32,
            _ => 0,
        };
        if width <= bits {
            return piece.to_owned();
        }
        conversions += &format!("\tcvt.u{bits}.u{width} %low{count}, {operand};\n");
        count += 1;
        format!("%low{}{}", count - 1, &piece[operand.len()..])
    };
    let operands: String = operands.split_inclusive(is_separator).map(narrowed).collect();
    (count > 0).then(|| {
        format!("\t{{ .reg .b{bits} %low<{count}>;\n{conversions}{head}],{operands}\t}}\n")
    })
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "{},;".contains(c)
}

#[test]
fn only_stores_of_wider_registers_are_rewritten() {
    let unchanged = "\tst.b64 [%rd1], %rd2;\n\tst.b32 [%rd1+4], %r2;\n\tst.b8 [%rd1], %rs2;\n\
        \tst.param.b32 [param0], 7;\n\tld.b32 %rd2, [%rd1];\n\t// st.b32 [%rd1], %rd2;\n";
    assert_eq!(with_explicit_truncations(unchanged), unchanged);
    assert_eq!(
        with_explicit_truncations("\tst.global.v2.b32 \t[%rd1+-8], {%r4, %rd43};\n"),
        "\t{ .reg .b32 %low<1>;\n\tcvt.u32.u64 %low0, %rd43;\n\
         \tst.global.v2.b32 \t[%rd1+-8], {%r4, %low0};\n\t}\n"
    );
    assert!(with_explicit_truncations("st.b8 [%rd1], %r3;\n").contains("cvt.u16.u32 %low0, %r3;"));
}
