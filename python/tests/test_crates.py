"""Building and reloading crates, which needs Rust. The crate is that of the manual's page."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import samebits
from conftest import ROOT, assert_prints_its_comments, code_blocks

PAGE = (ROOT / "docs/python-kernels.md").read_text()


@pytest.fixture
def rust(monkeypatch):
    if not shutil.which("cargo"):
        is_required = os.environ.get("SAMEBITS_REQUIRE_TOOLCHAIN") == "1"
        (pytest.fail if is_required else pytest.skip)("there is no cargo")
    monkeypatch.setenv("CARGO_TARGET_DIR", str(ROOT / "target/tutorial"))


@pytest.fixture
def crate(rust, tmp_path):
    folder = shutil.copytree(
        ROOT / "python/tests/kernels", tmp_path / "my-kernels", ignore=lambda *_: ["target"]
    )
    shutil.copy(ROOT / "rust-toolchain.toml", folder)
    manifest = (folder / "Cargo.toml").read_text().replace("../../..", str(ROOT))
    settings = '[features]\nfar = []\n[profile.release]\npanic = "abort"\n'
    (folder / "Cargo.toml").write_text(manifest.replace("python-kernels", "my-kernels") + settings)
    (folder / "src/lib.rs").write_text(code_blocks(PAGE, "rust")[0])
    return folder


def test_the_manuals_example(crate):
    [code] = code_blocks(PAGE, "python")
    command = [sys.executable, "-c", code]
    ran = subprocess.run(command, cwd=crate.parent, capture_output=True, text=True, check=False)
    assert_prints_its_comments(code, ran)


def test_loading_again_gives_the_new_code(crate, device):
    def load(body, **options):
        kernel = f"#[samebits_kernels::kernel] pub fn shift(x: u32) -> u32 {{ {body} }}"
        (crate / "src/lib.rs").write_text(f"#![no_std]\n{kernel}")
        return samebits.load(crate, **options)

    first = load("x + 1")
    assert first.shift(1, device=device) == 2
    second = load('100 / x + if cfg!(feature = "far") { 1000 } else { 0 }', features=["far"])
    assert [own.shift(1, device=device) for own in (first, second)] == [2, 1100]
    # The manifest's `panic = "abort"` does not end this process.
    with pytest.raises(RuntimeError, match="`shift` panicked"):
        second.shift(np.zeros(3, "u4"), device=device)
    with pytest.raises(RuntimeError, match="(?s)cargo cannot build.*cannot find value `y`"):
        load("y")


@pytest.mark.parametrize(("source", "cause"), [(1, "other source"), (0, 'panic = "abort"')])
def test_a_library_that_does_not_match_is_refused(rust, tmp_path, source, cause):
    code = f'#[no_mangle] extern "C" fn samebits_source() -> u64 {{ {source} }}'
    command = ["rustc", "-", "--crate-type=cdylib", "-o", tmp_path / "other.so"]
    subprocess.run(command, input=code, text=True, check=True, cwd=ROOT)
    with pytest.raises(ValueError, match=f"cannot load .*other.so: .*{cause}"):
        samebits.load(tmp_path / "other.so")
