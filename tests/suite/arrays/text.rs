//! Text of numbers as programs save it: it is read rightly, or refused with the option that settles it.

use crate::support::{Folder, Suite};
use anyhow::{Context, Result};
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.once(a_missing_value_keeps_its_place);
    suite.once(what_programs_write_is_read);
    suite.once(a_doubt_names_the_option_that_settles_it);
    suite.once(what_no_option_settles_is_refused);
    suite.once(an_array_in_any_dialect_reads_back_exactly);
}

/// The numbers as they were read, with `/` after each row but the last.
fn read(text: &str, options: &str) -> Result<String> {
    let folder = Folder::new()?;
    folder.write("a.txt", text)?;
    folder.run(&format!("array sub a.txt 0 -o out.csv {options}")).context(text.to_owned())?;
    Ok(folder.text("out.csv")?.trim_end().replace('\n', "/").replace(".0", ""))
}

fn refuses(text: &str, cause: &str) -> Result<()> {
    let folder = Folder::new()?;
    folder.write("a.txt", text)?;
    folder.refuses("array sum a.txt", cause).context(text.to_owned())
}

fn a_missing_value_keeps_its_place() -> Result<()> {
    for (text, expected) in [
        ("NA 100\n1.5 2", "nan,100/1.5,2"),
        ("n/a\n1\n#N/A\nmissing", "nan/1/nan/nan"),
        ("1,,3\n,5,", "1,nan,3/nan,5,nan"),
        ("a\tb\tc\n1\t\t\n\t5\t", "1,nan,nan/nan,5,nan"),
        ("a;b\n1,5;\n2;", "1.5,nan/2,nan"),
        ("[1, None, null]", "1/nan/nan"),
    ] {
        assert_eq!(read(text, "")?, expected, "{text}");
    }
    let folder = Folder::new()?;
    folder.write("a.csv", "a\n1\n\"\"\n3\n4\n")?;
    folder.write("b.csv", "b\n10\n20\n\"\"\n40\n")?;
    let ran = folder.run("array add a.csv b.csv")?;
    assert_eq!(ran.stdout, "11.0\nnan\nnan\n44.0\n");
    assert!(ran.stderr.contains("a.csv: missing values are read as NaN: 1 of 4"), "{ran:?}");
    folder.write("a.csv", "1,\n3,4\n")?;
    assert_eq!(folder.run("matrix det a.csv")?.stdout, "nan\n");
    Ok(())
}

fn what_programs_write_is_read() -> Result<()> {
    for (text, expected) in [
        (",0,1\n0,1.5,2.5\n1,3.5,4.5", "1.5,2.5/3.5,4.5"),
        (",mass\n2026-01-01,1.5\n2026-01-02,2", "1.5/2"),
        ("\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",3,NA", "1.5,2/3,nan"),
        (",,mass\n7,1,1.5\n7,2,2", "1.5/2"),
        (",z\n0,(1+2j)\n1,\n2,3j", "1+2j/nan+0j/0+3j"),
        ("0 1 2\n3 4 5", "0,1,2/3,4,5"),
        ("0\n0.5\n1", "0/0.5/1"),
        ("Matrix A\n4 2 3\n4 5 6", "4,2,3/4,5,6"),
        ("1,2,\n3,4", "1,2/3,4"),
        ("1\t2\t\n3\t4\t\n\n", "1,2/3,4"),
        ("1 2\t3\n4\t5 6", "1,2,3/4,5,6"),
        ("# Masses\n\n1\n\n# More\n\n2\n\n", "1/2"),
        ("1\u{a0}234,5;2\n3;4", "1234.5,2/3,4"),
        ("  0.1500E+01\n  0.2500-119\n  0.3000+101", "1.5/2.5e-120/3e+100"),
        ("1.5f-9\n−inf", "1.5e-9/-inf"),
        ("3.0 + 4.0im\n5.0 - 12.0im", "3+4j/5-12j"),
        ("3.0 + 4.0im\t1.0 - 2.0im", "3+4j/1-2j"),
        ("   1.5 + 2.0i   3.0 - 1.5i", "1.5+2j/3-1.5j"),
        ("3 +4j,5 -12j", "3+4j/5-12j"),
        (" (1+2j)  (3-4j)", "1+2j/3-4j"),
        ("((1, 2),\n (3, 4))", "1,2/3,4"),
    ] {
        assert_eq!(read(text, "")?, expected, "{text}");
    }
    Ok(())
}

fn a_doubt_names_the_option_that_settles_it() -> Result<()> {
    for (text, readings) in [
        ("0\n1.5\n2.5", &[("--header yes", "1.5/2.5"), ("--header no", "0/1.5/2.5")][..]),
        ("0,1\n1.5,2\n2.5,3", &[("--header yes", "1.5,2/2.5,3")]),
        (",0\n5,1.5\n9,2.5", &[("--header yes", "1.5/2.5"), ("--header no", "nan,0/5,1.5/9,2.5")]),
        ("id,2020\n1.5,2", &[("--header yes", "1.5/2")]),
        ("One, two\n1,2,3", &[("--header no", "1/2/3")]),
        ("Wert\n1,5\n2,25", &[("--decimal comma", "1.5/2.25"), ("--decimal point", "1,5/2,25")]),
        ("1,5\n2,05", &[("--decimal point", "1,5/2,5")]),
        ("1\n\n3", &[("--empty-rows nan", "1/nan/3"), ("--empty-rows skip", "1/3")]),
        (
            "1,2\n,\n3,4",
            &[("--empty-rows nan", "1,2/nan,nan/3,4"), ("--empty-rows skip", "1,2/3,4")],
        ),
        (
            "1\t\t2\n3\t\t4",
            &[("--delimiter space", "1,2/3,4"), ("--delimiter tab", "1,nan,2/3,nan,4")],
        ),
        ("1,5 2,5", &[("--delimiter space", "1.5/2.5")]),
        (
            "3e+00 +4e+00j\n5e+00 -1.2e+01j",
            &[("--complex", "3+4j/5-12j"), ("--delimiter space", "3+0j,0+4j/5+0j,0-12j")],
        ),
        ("(3.5,4)\n(5,12)", &[("--complex", "3.5+4j/5+12j"), ("--delimiter comma", "3.5,4/5,12")]),
    ] {
        for (option, expected) in readings {
            refuses(text, option)?;
            assert_eq!(read(text, option)?, *expected, "{text} {option}");
        }
    }
    refuses("1,234\t5,678", "--decimal")?;
    assert_eq!(read("1,234\t5,678", "--decimal comma")?, "1.234/5.678");
    Ok(())
}

fn what_no_option_settles_is_refused() -> Result<()> {
    for (text, cause) in [
        ("\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 3 4", "leave out row names"),
        ("[1] 1.5 2.5", "line 1: a number stands outside the brackets"),
        ("[1, , 3]", "line 1: a cell is empty"),
        ("1\n#WERT!\n3", "line 2: `#WERT!` is not a number"),
        ("*****\n2.5", "line 1: `*****` is not a number"),
        ("a,1\nb,2", "a word starts every row"),
        ("1\n2020-101", "line 2: `2020-101` is not a number"),
    ] {
        refuses(text, cause)?;
    }
    Ok(())
}

fn an_array_in_any_dialect_reads_back_exactly() -> Result<()> {
    let (folder, mut random) = (Folder::new()?, Random(92));
    for _ in 0..150 {
        let (delimiter, mark) = random.pick(&[
            (",", "."),
            (", ", "."),
            (";", ","),
            (";", "."),
            ("\t", "."),
            ("\t", ","),
            ("  ", "."),
        ]);
        let (rows, width) = (2 + random.bits() as usize % 4, 2 + random.bits() as usize % 3);
        let (end, quote) =
            (random.pick(&["\n", "\r\n", "\r", "\n\n", " # note\n"]), random.pick(&["", "\""]));
        let gap = if delimiter == "  " { "NA" } else { random.pick(&["", "NA", "nan"]) };
        let mut text = random.pick(&["", "\u{feff}", "# Saved today\n"]).to_owned();
        if random.bits() % 2 == 0 {
            text += &(["a", "b", "c", "d"][..width].join(delimiter) + end);
        }
        // The first row is whole, and so is the first column: an empty row would need an option.
        let mut values = Vec::new();
        for (row, column) in (0..rows * width).map(|at| (at / width, at % width)) {
            let is_missing = row > 0 && column > 0 && random.bits() % 4 == 0;
            let number = format!("{:.4}", random.between(-2000.0, 2000.0));
            values.push(if is_missing { f64::NAN } else { number.parse()? });
            let cell = if is_missing { gap.into() } else { number.replace('.', mark) };
            text += &format!(
                "{quote}{cell}{quote}{}",
                if column + 1 == width { end } else { delimiter }
            );
        }
        folder.write("a.txt", &text)?;
        let report = folder.json("array sub a.txt 0 -o out.bin").context(text.clone())?;
        assert_eq!(report["shape"], serde_json::json!([rows, width]), "{text}");
        assert_eq!(std::fs::read(folder.path("out.bin"))?, super::bytes(&values), "{text}");
    }
    Ok(())
}
