//! `samebits matrix` and `samebits array` on text.

use crate::support::{Folder, Ran, Suite};
use anyhow::Result;
use samebits::Device;
use serde_json::json;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(the_answers_that_libraries_miss);
    suite.once(every_layout_of_text_gives_the_same_matrices);
    suite.once(doubtful_text_names_the_cause);
    suite.once(flagged_matrices_are_named_and_the_rest_kept);
    suite.once(right_hand_sides_are_matched_or_shared);
    suite.once(spellings_of_complex_numbers);
    suite.once(operands_must_fit_the_operation);
}

/// What a command prints, with `a.txt` holding some text.
fn printed(folder: &Folder, text: &str, words: &str) -> Result<String> {
    folder.write("a.txt", text)?;
    Ok(folder.run(words)?.stdout)
}

fn the_answers_that_libraries_miss(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    let five = "34,23,245,231,345,235,2,8,43\n33,990,48,84,38,384,23,40,4\n67,33,356,8,7,34,43,656,345\n\
        8,12,65,45,567,78,65,67,8\n90,567,34,67,756,767,457,74,66\n";
    let huge = "9223372036854775807 0\n0 -9223372036854775808";
    for (text, words, expected) in [
        (five, "matrix det a.txt", "506531\n8028504\n385735\n-2148600\n184041263\n"),
        ("[[14,2],[10,0]]", "matrix det a.txt --dtype f64", "-20.0\n"),
        (huge, "matrix det a.txt", "-85070591730234615856620279821087277056\n"),
        ("1e300+1e300i", "array div 1 a.txt", "5e-301-5e-301j\n"),
        ("0.1", "array add a.txt 1", "1.1\n"),
        ("16777216", "array add a.txt 1 --dtype f32", "16777216.0\n"),
        ("1e100, 1, -1e100", "array sum a.txt", "1.0\n"),
        ("3 -1 7\n-1 9 9", "array argmax a.txt", "4\n"),
        ("1 2\n3 4", "array mul a.txt -0.5", "-0.5\n-1.0\n-1.5\n-2.0\n"),
        ("1 2\n3 4", "array dot a.txt a.txt --complex", "-10.0+28.0j\n"),
    ] {
        assert_eq!(printed(&folder, text, words)?, expected, "{words}");
    }
    folder.write("a.txt", "[[1,2,1],[−2,−3,1],[3,5,0]]")?;
    assert!(
        folder.run("matrix inv a.txt")?.stderr.contains("singular, so the result is NaN: matrix 0")
    );
    folder.write("a.txt", format!("1 0\n0 1\n{huge}"))?;
    folder.refuses(
        "matrix det a.txt -o out.npy",
        "result 1 is -85070591730234615856620279821087277056",
    )?;
    assert_eq!(folder.names()?, ["a.txt"]);
    Ok(())
}

fn every_layout_of_text_gives_the_same_matrices() -> Result<()> {
    let folder = Folder::new()?;
    for (text, options) in [
        ("1.5,2,3,4\n5,6,7,8.25\n", ""),
        ("1.5 2\n3 4\n\n5 6\n7 8.25", ""),
        ("\u{feff}1.5, 2,\r\n3, 4,\r\n5, 6,\r\n7, 8.25,\r\n,,\r\n", "--empty-rows skip"),
        ("1,5;2;3;4\r5;6;7;8,25\r", ""),
        ("1,5\t2\t3\t4\n5\t6\t7\t8,25\n", ""),
        ("\"1,5\",2,3,4\n5,6,7,\"8,25\"\n", ""),
        ("Two matrices\na,b,c,d\n1.5,2,3,4 # first\n5,6,7,0.825D+01\n", ""),
        ("[[[1.5 2.  ]\n  [3.  4.  ]]\n\n [[5.  6.  ]\n  [7.  8.25]]]", ""),
        ("[1.5 2; 3 4]\n{{5, 6}, {7, 8.25}}", ""),
        ("1.5 2 3 4 5 6 7 8.25", "--size 2"),
        ("1.5\n2\n3\n4\n5\n6\n7\n8.25\n", "--size 2"),
        ("1.5 2 3\n4 5 6\n7 8.25", "--size 2"),
    ] {
        assert_eq!(
            printed(&folder, text, &format!("matrix det a.txt {options}"))?,
            "0.0\n-0.75\n",
            "{text}"
        );
    }
    let identity = "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n";
    assert_eq!(printed(&folder, identity, "matrix det a.txt --size 4")?, "1\n");
    assert_eq!(printed(&folder, identity, "matrix det a.txt --size 2")?, "0\n0\n0\n0\n");
    let piped =
        Ran::of(folder.command("array sum -").stdin(std::fs::File::open(folder.path("a.txt"))?))?;
    assert_eq!(piped.stdout, "4.0\n");
    Ok(())
}

fn doubtful_text_names_the_cause() -> Result<()> {
    let folder = Folder::new()?;
    for (text, words, cause) in [
        (&*"1 2 3 4\n".repeat(4), "matrix det", "a 2 × 2 matrix or a row of a 4 × 4; give --size"),
        ("1\n2\n3\n4", "matrix det", "a flat list; give --size"),
        (
            "1 2 3\n4 5 6",
            "matrix det",
            "6 numbers are not whole matrices of 3 × 3; 6 are left over",
        ),
        ("1 2 3\n4 5\n6 7 8", "matrix det", "line 2 has 2 numbers, and the first has 3"),
        ("1 2 3\n4 5\n6 7 8", "array sum", "line 2 has 2 numbers, and the first has 3"),
        (
            "1 2\n3 99999999999999999999",
            "matrix det",
            "line 2: 99999999999999999999 is too large for i64",
        ),
        ("1 2\n3 4.5", "matrix det --dtype i32", "line 2: 4.5 is not an i32"),
        ("1 2j\n3 4", "matrix det", "complex matrices"),
        ("1,2\n3,many", "array sum", "line 2: `many` is not a number"),
        ("1,5 2,5", "array sum", "if spaces part the numbers, give --delimiter space"),
        ("1,234\t2.5", "array sum", "`1,234` could be a decimal or thousands"),
        ("[1. +2.j  3.5+4.j]", "array sum", "`[1. +2.j` may be one complex number or two"),
        ("1,(2),3", "array sum", "`(2)` may be an accountant's negative"),
        ("#DIV/0!,2\n3,4", "array sum", "line 1: `#DIV/0!` is not a number"),
        ("1e39", "array sum --dtype f32", "too large for f32"),
        ("1 2 3", "array abs --complex", "3 reals in a row do not pair up"),
        ("# nothing\n", "array sum", "it holds no number"),
    ] {
        folder.write("a.txt", text)?;
        folder.refuses(&format!("{words} a.txt"), cause)?;
    }
    folder.write("a.txt", "mass\n1\n2")?;
    assert!(
        folder.run("array sum a.txt -q")?.stderr.contains("line 1, `mass`, is taken as a heading")
    );
    Ok(())
}

fn flagged_matrices_are_named_and_the_rest_kept() -> Result<()> {
    let folder = Folder::new()?;
    folder.write(
        "a.txt",
        "2 0 0 4\n1 2 2 4\n1 1 1 1.0000000000000002\n1 nan 0 1\n1e-200 0 0 1e-200",
    )?;
    let report = folder.json("matrix inv a.txt")?;
    let indices =
        ["singular", "ill_conditioned", "not_finite"].map(|kind| report[kind]["indices"].clone());
    assert_eq!(indices, [json!([1]), json!([2]), json!([3])]);
    let (big, nan) = (2f64.powi(52), ["nan"; 4]);
    assert_eq!(
        report["results"],
        json!([
            [0.5, 0.0, 0.0, 0.25],
            nan,
            [big + 1.0, -big, -big, big],
            nan,
            [1e200, 0.0, 0.0, 1e200]
        ])
    );
    assert_eq!(folder.json("matrix inv a.txt -o out.csv")?["shape"], json!([5, 2, 2]));
    assert!(folder.text("out.csv")?.starts_with("0.5,0.0,0.0,0.25\nnan,nan,nan,nan\n"));
    folder.refuses("matrix inv a.txt -o a.txt", "is an input")
}

fn right_hand_sides_are_matched_or_shared() -> Result<()> {
    let folder = Folder::new()?;
    for (matrices, right, expected) in [
        ("2 0 0 4\n0 1 1 0", "2 2\n3 5", "1.0,0.5\n5.0,3.0\n"),
        ("2 0 0 4\n0 1 1 0", "2\n6", "1.0,1.5\n6.0,2.0\n"),
        ("2 0\n0 4", "2 2\n3 5\n4 4", "1.0,0.5\n1.5,1.25\n2.0,1.0\n"),
    ] {
        folder.write("b.txt", right)?;
        assert_eq!(printed(&folder, matrices, "matrix solve a.txt b.txt")?, expected);
    }
    folder.write("a.txt", "2 0 0 4\n0 1 1 0")?;
    folder.refuses("matrix solve a.txt b.txt", "it has 3 vectors, for 2 matrices")?;
    folder.refuses("matrix solve a.txt a.txt", "the shape (2, 4) is not one of vectors of 2")?;
    folder.refuses("matrix solve a.txt", "right-hand sides")
}

fn spellings_of_complex_numbers() -> Result<()> {
    let folder = Folder::new()?;
    let text = "1+2j\n1-2i\n(1.5e-3+-2E+2j)\n-j\n2.5J\n7\ninf-nanj\n";
    let expected = "1.0-2.0j\n1.0+2.0j\n0.0015+200.0j\n0.0+1.0j\n0.0-2.5j\n7.0-0.0j\ninf+nanj\n";
    assert_eq!(printed(&folder, text, "array conj a.txt")?, expected);
    assert_eq!(printed(&folder, "3 4\n5 12", "array abs a.txt --complex")?, "5.0\n13.0\n");
    assert_eq!(printed(&folder, "3", "array sub a.txt -1-2i")?, "4.0+2.0j\n");
    Ok(())
}

fn operands_must_fit_the_operation() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("a.txt", "1 2 3\n4 5 6")?;
    folder.write("b.txt", "1 2\n3 4\n5 6")?;
    for (words, cause) in [
        ("add a.txt b.txt", "a.txt is (2, 3), and b.txt is (3, 2)"),
        ("add a.txt", "takes two operands"),
        ("neg a.txt 1", "takes one operand"),
        ("dot a.txt 2", "two arrays"),
        ("conj a.txt", "--complex"),
        ("min b.txt --complex", "for real arrays"),
        ("add a.txt 1e999", "too large"),
        ("add a.txt 1,5", "1,5: No such file"),
        ("neg a.txt -o out.xlsx", ".npy"),
    ] {
        folder.refuses(&format!("array {words}"), cause)?;
    }
    Ok(())
}
