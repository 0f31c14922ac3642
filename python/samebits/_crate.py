"""Builds and loads a crate of kernels."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from . import _native
from ._elements import Description, element_of, plain_name
from ._instance import Instance
from ._kernel import function_of

# A library that aborted at a kernel's panic would end Python too.
_CARGO = "rustc --release --lib --crate-type=cdylib --config=profile.release.panic='unwind'"
_PROGRESS = ("Blocking ", "Compiling ", "Downloading ", "Updating ")

_loaded: dict[bytes, list[Instance]] = {}
"""The kernels of each library that this process has loaded, by the hash of its file."""


def _named_types(description: Description) -> Iterator[tuple[str, Any]]:
    """The path of each struct and enum in a type, with its dtype or its Python enum."""
    match description:
        case ["enum", path, _, variants]:
            names = {plain_name(name): plain_name(name) for name, _ in variants}
            make: Callable[..., Any] = StrEnum
            yield plain_name(path), make(plain_name(path).rpartition("::")[2], names)
        case ["tuple", parts]:
            for _, part in parts:
                yield from _named_types(part)
        case ["scalar", "bool"] | ["unknown"]:
            pass
        case _:
            yield from ((part.name, part.dtype) for part in element_of(description).structs())


class Kernels:
    """A crate's kernels as functions, and the structs and enums that they take or give.

    Each is an attribute. Where several have one name, index by a path, as in `kernels["gas::step"]`.
    An index can also name one instance of a generic kernel, as in `kernels["trace<f32, 2>"]`.
    `__file__` is the library, which `load` takes on a machine that has no Rust.
    """

    def __init__(self, instances: list[Instance], file: Path) -> None:
        self.__file__ = str(file)
        groups: dict[tuple[str, int], list[Instance]] = defaultdict(list)
        types: dict[str, Any] = {}
        for instance in instances:
            groups[instance.path, instance.line].append(instance)
            for description in instance.types:
                types.update(_named_types(description))
        functions = [(path, function_of(group)) for (path, _), group in groups.items()]
        self.__named = sorted([*functions, *types.items()], key=lambda entry: entry[0])
        self.__instances = [
            (f"{instance.path}{instance.generics}", function_of([instance]))
            for instance in instances
            if instance.generics
        ]

    def __getitem__(self, name: str) -> Any:
        ending = "::" + name.replace(" ", "")
        entries = self.__instances if "<" in name else self.__named
        found = [entry for entry in entries if f"::{entry[0]}".replace(" ", "").endswith(ending)]
        if len(found) == 1:
            return found[0][1]
        if found:
            choices = " or ".join(f'kernels["{path}"]' for path, _ in found)
            raise KeyError(f"`{name}` is ambiguous; write {choices}")
        known = ", ".join(sorted({path.rpartition("::")[2] for path, _ in entries}))
        raise KeyError(f"the crate has no `{name}` that Python can use; it has {known}")

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Kernels__")):
            raise AttributeError(name)
        try:
            return vars(self).setdefault(name, self[name])
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> Iterable[str]:
        return {path.rpartition("::")[2] for path, _ in self.__named}

    def __repr__(self) -> str:
        return f"<kernels of {self.__file__}: {', '.join(dir(self))}>"


def _build(manifest: Path, features: Sequence[str]) -> Path:
    """Has cargo build a package's library for loading, and returns the file."""
    cargo = os.environ.get("CARGO") or shutil.which("cargo")
    if not cargo:
        raise RuntimeError(
            "cargo is not on the PATH; install Rust, or load a library that is built"
        )
    command = [cargo, *_CARGO.split(), "--color=never", "--message-format=json-render-diagnostics"]
    command += [f"--manifest-path={manifest}", *(f"--features={name}" for name in features)]
    said = []
    with tempfile.TemporaryFile() as messages:
        # The folder decides which toolchain rustup takes, and which settings cargo reads.
        with subprocess.Popen(
            command, cwd=manifest.parent, stdout=messages, stderr=subprocess.PIPE, errors="replace"
        ) as process:
            try:
                for line in process.stderr or ():
                    if line.lstrip().startswith(_PROGRESS):
                        print(line, end="", file=sys.stderr)
                    else:
                        said.append(line)
            except BaseException:
                process.terminate()
                raise
        if process.returncode:
            raise RuntimeError(f"cargo cannot build {manifest.parent}:\n{''.join(said)}")
        messages.seek(0)
        # Procedural macros may print lines of their own.
        made = [
            json.loads(line) for line in messages if line.startswith(b'{"reason":"compiler-art')
        ]
    return Path(made[-1]["filenames"][0])


def _open(library: Path) -> list[Instance]:
    data = library.read_bytes()
    digest = hashlib.sha256(data).digest()
    if digest not in _loaded:
        # The system never loads one path twice, and a library must not change while it is loaded.
        # So this loads a copy, beside the file if it can, as /tmp may forbid running code.
        beside = library.parent if os.access(library.parent, os.W_OK) else None
        with tempfile.NamedTemporaryFile(prefix=f".{digest.hex()}", dir=beside) as copy:
            copy.write(data)
            copy.flush()
            try:
                kernels = _native.open_library(copy.name)
            except ValueError as error:
                cause = str(error).replace(f"{copy.name}: ", "")
                raise ValueError(f"cannot load {library}: {cause}") from None
        _loaded[digest] = [Instance(json.loads(text), code) for text, code in kernels]
    return _loaded[digest]


def load(path: str | os.PathLike[str], *, features: Sequence[str] = ()) -> Kernels:
    """Makes the kernels of a Rust crate callable on arrays of NumPy, CuPy and PyTorch.

    `path` is the crate's folder or its Cargo.toml, which cargo builds with those `features` if it has
    changed. Or it is a library that an earlier `load` built, and then no Rust is needed. Either way
    the crate's code runs in this process, so load only what you trust.
    """
    file = Path(path).expanduser().resolve()
    file = file / "Cargo.toml" if file.is_dir() else file
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    if file.name == "Cargo.toml":
        file = _build(file, [features] if isinstance(features, str) else features)
    elif features:
        raise ValueError("`features` are for a crate, and this library is already built")
    return Kernels(_open(file), file)
