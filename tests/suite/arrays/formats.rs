//! `.npy` and raw binary files.

use super::bytes;
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits_tests::Random;
use std::io::Write;

pub fn register(suite: &mut Suite) {
    suite.once(npy_reads_in_any_order_and_type);
    suite.once(results_keep_the_shape_and_type);
    suite.once(totals_of_integers_are_exact);
    suite.once(broken_binary_files_are_refused);
    suite.once(other_programs_files_are_named);
    suite.once(fortran_order_reads_as_c_order_does);
    #[cfg(target_os = "linux")]
    suite.once(a_fortran_file_larger_than_memory_streams);
    suite.on_each_device(long_files_stream);
}

/// A file as NumPy saves it.
fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!(
        "{:<117}\n",
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

/// Two matrices, whose determinants are −2 and 3.
const ROWS: [u8; 8] = [1, 2, 3, 4, 5, 6, 7, 9];
const HALVES: [u16; 8] = [0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700, 0x4880];
const FORTRAN: [u8; 8] = [1, 5, 3, 7, 2, 6, 4, 9];

fn npy_reads_in_any_order_and_type() -> Result<()> {
    let folder = Folder::new()?;
    let store = |values: [u8; 8], bytes_of: fn(u8) -> Vec<u8>| values.map(bytes_of).concat();
    let (floats, integers) = ("-2.0\n3.0\n", "-2\n3\n");
    for (descr, fortran, shape, data, expected) in [
        ("<f8", false, "(2, 2, 2)", store(ROWS, |x| f64::from(x).to_le_bytes().into()), floats),
        (">f8", true, "(2, 2, 2)", store(FORTRAN, |x| f64::from(x).to_be_bytes().into()), floats),
        (">f4", false, "(2, 4)", store(ROWS, |x| f32::from(x).to_be_bytes().into()), floats),
        (
            "<i8",
            true,
            "(1, 2, 2, 2)",
            store(FORTRAN, |x| i64::from(x).to_le_bytes().into()),
            integers,
        ),
        (">i2", false, "(4, 2)", store(ROWS, |x| i16::from(x).to_be_bytes().into()), integers),
        ("<f2", false, "(2, 2, 2)", bytes(&HALVES).into(), floats),
        ("|u1", false, "(2L, 2L, 2L)", ROWS.into(), integers),
        ("<f8", true, "(0, 3, 3)", vec![], ""),
    ] {
        folder.write("a.npy", npy(descr, fortran, shape, &data))?;
        assert_eq!(folder.run("matrix det a.npy")?.stdout, expected, "{descr} {shape}");
    }
    folder.write("java.dat", store(ROWS, |x| i32::from(x).to_be_bytes().into()))?;
    folder.run("matrix det java.dat --size 2 --dtype i32 --endian big -o out.bin")?;
    assert_eq!(std::fs::read(folder.path("out.bin"))?, [-2i64, 3].map(i64::to_be_bytes).concat());
    folder.write("c.bin", store(ROWS, |x| f32::from(x).to_le_bytes().into()))?;
    for options in ["--dtype complex64", "--dtype f32 --complex"] {
        assert_eq!(folder.run(&format!("array sum c.bin {options}"))?.stdout, "16.0+21.0j\n");
    }
    Ok(())
}

fn results_keep_the_shape_and_type() -> Result<()> {
    let folder = Folder::new()?;
    let singles = ROWS.map(f32::from);
    folder.write("single.npy", npy("<f4", false, "(2, 2, 2)", bytes(&singles)))?;
    folder.write("double.npy", npy("<f8", false, "(2, 2, 2)", bytes(&[0.1f64; 8])))?;
    folder.write("empty.npy", npy(">c16", false, "(0, 5)", &[]))?;
    for (words, expected) in [
        (
            "array add single.npy 0.1",
            npy("<f4", false, "(2, 2, 2)", bytes(&singles.map(|x| x + 0.1))),
        ),
        (
            "array add single.npy double.npy",
            npy("<f8", false, "(2, 2, 2)", bytes(&singles.map(|x| f64::from(x) + 0.1))),
        ),
        (
            "array mul single.npy 1j",
            npy("<c8", false, "(2, 2, 2)", bytes(&singles.map(|x| [0.0, x]))),
        ),
        (
            "array neg single.npy --complex",
            npy("<c8", false, "(2, 2)", bytes(&singles.map(|x| -x))),
        ),
        ("array abs empty.npy", npy("<f8", false, "(0, 5)", &[])),
        ("array sum empty.npy", npy("<c16", false, "()", &[0; 16])),
        ("array argmax single.npy", npy("<i8", false, "()", bytes(&[7i64]))),
        ("matrix det single.npy --dtype f64", npy("<f8", false, "(2,)", bytes(&[-2f64, 3.0]))),
    ] {
        folder.run(&format!("{words} -o out.npy"))?;
        assert_eq!(std::fs::read(folder.path("out.npy"))?, expected, "{words}");
    }
    folder.run("array neg single.npy -o out.tsv")?;
    assert_eq!(folder.text("out.tsv")?, "-1.0\t-2.0\n-3.0\t-4.0\n-5.0\t-6.0\n-7.0\t-9.0\n");
    Ok(())
}

fn totals_of_integers_are_exact() -> Result<()> {
    let folder = Folder::new()?;
    let integers = |values: [i64; 2]| npy("<i8", false, "(2,)", bytemuck::cast_slice(&values));
    folder.write("a.npy", integers([1 << 53, 1]))?;
    folder.write("most.npy", integers([i64::MIN; 2]))?;
    for (words, expected) in [
        ("sum a.npy", "9007199254740993"),
        ("sum a.npy --dtype f64", "9007199254740992.0"),
        ("sum most.npy", "-18446744073709551616"),
        ("dot most.npy most.npy", "170141183460469231731687303715884105728"),
    ] {
        assert_eq!(folder.run(&format!("array {words}"))?.stdout.trim(), expected);
    }
    folder.refuses("array sum most.npy -o out.npy", "too large for a binary file's i64")
}

fn broken_binary_files_are_refused() -> Result<()> {
    let folder = Folder::new()?;
    let whole = npy("<f8", false, "(2, 2)", &[0; 32]);
    for (name, bytes, words, cause) in [
        (
            "a.npy",
            whole[..150].to_vec(),
            "matrix det",
            "22 bytes of data, which do not make the shape (2, 2)",
        ),
        ("a.npy", whole[..50].to_vec(), "matrix det", "its header is cut short"),
        (
            "a.npy",
            npy("<f8", false, "(9, 2, 2)", &[0; 288]),
            "matrix det --size 3",
            "--size contradicts",
        ),
        (
            "a.npy",
            npy("<f8", false, "(1000000000000, 1000000000000)", &[]),
            "array sum",
            "larger than any file",
        ),
        (
            "a.npy",
            npy("<f8", false, "(1, 5, 5)", &[0; 200]),
            "matrix det",
            "its matrices are 5 × 5",
        ),
        (
            "a.npy",
            npy("<f8", false, "(1, 2, 3)", &[0; 48]),
            "matrix det",
            "does not end in a square",
        ),
        ("a.npy", npy("<f8", false, "(0,)", &[]), "array min", "an empty array"),
        ("a.npy", npy("|O", false, "(1,)", &[0; 8]), "array sum", "its type is `|O`"),
        (
            "a.npy",
            npy("<i8", false, "(1,)", &i64::MAX.to_le_bytes()),
            "array max",
            "element 0: 9223372036854775807 is not exactly an f64",
        ),
        ("a.npy", npy("<f16", false, "(1,)", &[0; 16]), "array sum", "its type is `<f16`"),
        ("a.npy", npy("<f8", false, "((((1,))))", &[0; 8]), "array sum", "records"),
        ("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "array sum", "over 65536 bytes"),
        ("a.npy", b"1 2 3".to_vec(), "array sum", "does not start as a .npy"),
        ("a.dat", vec![0; 32], "array sum", "raw binary needs --dtype"),
        ("a.bin", vec![0; 30], "array sum --dtype f64", "30 bytes are not whole numbers of 8"),
        ("a.bin", vec![0; 32], "matrix det --dtype f64", "give --size"),
    ] {
        folder.write(name, bytes)?;
        folder.refuses(&format!("{words} {name}"), cause)?;
    }
    Ok(())
}

fn other_programs_files_are_named() -> Result<()> {
    let folder = Folder::new()?;
    let padded = |start: &[u8]| [start, &vec![0; 128 - start.len()]].concat();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(b"1 2 3\n")?;
    let record = [&16u32.to_le_bytes(), bytes(&[1.5f64, 2.5]), &16u32.to_le_bytes()].concat();
    for (name, content, cause) in [
        ("a.mat", padded(b"MATLAB 5.0 MAT-file"), "it is a MATLAB file"),
        ("a.h5", padded(b"\x89HDF\r\n\x1a\n"), "it is an HDF5 file"),
        ("a.nc", padded(b"CDF\x01"), "it is a NetCDF file"),
        ("a.csv", padded(b"PAR1\x15"), "it is a Parquet file"),
        ("a.tif", padded(b"II*\0\x08"), "it is a .tif file"),
        ("a.npz", padded(b"PK\x03\x04"), "it is a .zip archive; unpack it"),
        ("a.csv.gz", gzip.finish()?, "it is a .gz archive"),
        ("a.bin", record.repeat(2), "Fortran's record markers"),
    ] {
        folder.write(name, content)?;
        folder.refuses(&format!("array sum {name}"), cause)?;
        folder.refuses(&format!("array sum {name} --dtype f64"), cause)?;
    }
    // Raw numbers may start as a bitmap or a program does, or look like records.
    for first in [0x4d42, 0x5a4d, 256, 65_536] {
        folder.write("a.dat", bytes(&[first, 1i32]))?;
        assert_eq!(folder.json("array sum a.dat --dtype i32")?["results"][0], first + 1);
    }
    folder.write("a.bin", bytes(&[4i32; 3]))?;
    assert_eq!(folder.run("array sum a.bin --dtype i32 --endian little")?.stdout, "12\n");
    Ok(())
}

/// The last shapes are over the 32 MiB that are gathered at once, which cuts each along another axis.
fn fortran_order_reads_as_c_order_does() -> Result<()> {
    let (folder, mut random) = (Folder::new()?, Random(31));
    let mut small =
        |_| (0..2 + random.bits() % 3).map(|_| 1 + random.bits() as usize % 6).collect();
    let shapes: Vec<Vec<usize>> = (0..20).map(&mut small).collect();
    for shape in shapes.into_iter().chain([vec![2100, 3, 701], vec![2, 3, 1_400_001]]) {
        // Each element is its index in C's order.
        let value = |mut at: usize| {
            shape.iter().fold(0, |index, len| {
                let along = at % len;
                at /= len;
                index * len + along
            }) as f64
        };
        let values: Vec<f64> = (0..shape.iter().product()).map(value).collect();
        let text = format!("{shape:?}").replace('[', "(").replace(']', ")");
        folder.write("a.npy", npy("<f8", true, &text, bytes(&values)))?;
        folder.run("array abs a.npy -o out.bin")?;
        let expected: Vec<f64> = (0..values.len()).map(|index| index as f64).collect();
        assert!(std::fs::read(folder.path("out.bin"))? == bytes(&expected), "{text}");
    }
    Ok(())
}

/// The file has 640 MB, nearly all a hole, and the command has 500 MB of address space.
#[cfg(target_os = "linux")]
fn a_fortran_file_larger_than_memory_streams() -> Result<()> {
    use std::os::unix::fs::FileExt;
    let folder = Folder::new()?;
    let path = folder.write("a.npy", npy("<f8", true, "(20000, 4000)", &[]))?;
    let file = std::fs::File::options().write(true).open(path)?;
    file.set_len(128 + 8 * 20_000 * 4000)?;
    file.write_all_at(&1f64.to_le_bytes(), 128 + 8 * (19_998 + 20_000 * 3001))?;
    let command = folder.command("array argmax a.npy --threads 1");
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -v 500000 && exec \"$@\"", "sh"]).arg(command.get_program());
    let ran =
        crate::support::Ran::of(limited.args(command.get_args()).current_dir(folder.path("")))?;
    assert_eq!(ran.stdout, format!("{}\n", 19_998 * 4000 + 3001), "{ran:?}");
    Ok(())
}

/// Each file is several chunks long.
fn long_files_stream(device: &Device) -> Result<()> {
    const COUNT: u32 = 600_001;
    let folder = Folder::on(device)?;
    // Matrix k is [[k − 400000, 1], [0, 2]].
    let planes = [|k| f64::from(k) - 4e5, |_| 0.0, |_| 1.0, |_| 2.0]
        .map(|element: fn(u32) -> f64| (0..COUNT).map(element).collect::<Vec<_>>());
    folder
        .write("a.npy", npy("<f8", true, &format!("({COUNT}, 2, 2)"), bytes(&planes.concat())))?;
    folder.write("b.txt", "1 2")?;
    assert_eq!(
        folder.json("matrix solve a.npy b.txt -o x.npy")?["singular"]["indices"],
        serde_json::json!([400_000])
    );
    assert_eq!(folder.run("array argmax x.npy")?.stdout, "800000\n");
    let solutions = std::fs::read(folder.path("x.npy"))?;
    assert!(
        solutions.ends_with(bytes(&[0f64, 1.0])) && solutions.len() == 128 + 16 * COUNT as usize
    );
    assert_eq!(folder.run("array argmax a.npy")?.stdout, "2400000\n");
    folder.run("array mul a.npy 2 -o twice.csv")?;
    assert_eq!(
        folder.json("array sum twice.csv")?["results"][0],
        2.0 * f64::from(COUNT) * (3.0 - 1e5)
    );
    Ok(())
}
