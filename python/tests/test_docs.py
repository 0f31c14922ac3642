"""The manual's Python examples, each run as a script, its cluster recipes, and the README's kernel."""

import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil
import pytest
from conftest import ROOT, assert_prints_its_comments, code_blocks


def blocks(page, language):
    return code_blocks(page.read_text(), language)


PRIVATE, *RECIPES = blocks(ROOT / "docs/clusters.md", "sh")
[STUDY] = [code for code in blocks(ROOT / "docs/clusters.md", "python") if "scheduler.json" in code]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{index}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for index, code in enumerate(blocks(page, "python"))
    # test_crates.py runs the example that needs a crate.
    if code != STUDY and page.stem != "python-kernels"
]


@pytest.fixture
def shell(folder):
    """The environment of a user who has saved private.sh, on a Slurm cluster of this one machine."""
    (folder / "private.sh").write_text(PRIVATE)
    (folder / "bin").mkdir()
    for name, body in {"srun": 'exec "$@"', "hostname": "echo 127.0.0.1"}.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / "bin" / name).chmod(0o700)
    path = [folder / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    return os.environ | {"PATH": os.pathsep.join(map(str, path))}


@pytest.mark.parametrize("code", EXAMPLES)
def test_it_runs(code, folder, shell):
    shutil.copy("sets.tle", "starlink.tle")
    (folder / "example.py").write_text(code)
    command = (". ./private.sh; " if "distributed" in code else "") + "python example.py"
    ran = subprocess.run(
        ["sh", "-c", command], env=shell, capture_output=True, text=True, check=False
    )
    assert_prints_its_comments(code, ran)


def test_the_readme_shows_the_tutorials_kernel():
    """The Rust suite builds and runs the tutorial's code."""
    [kernel] = blocks(ROOT / "README.md", "rust")
    assert "#[kernel]" in kernel
    assert any(kernel in block for block in blocks(ROOT / "docs/tutorial.md", "rust"))


@contextmanager
def running(script, environment):
    """Runs a script in a shell that stays open. On exit, kills it and all that it started."""
    words = ["sh", "-c", f"{script}\necho ended $?; read _"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, env=environment, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def status_of(port, page):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as web:
        web.request("GET", page)
        return web.getresponse().status


def serves_a_stranger(port):
    """Whether a port gives a web page, or takes a connection with no key."""
    with suppress(HTTPException, ConnectionError):
        pages = ["/", "/status", "/metrics", "/json/identity.json", "/info/main/workers.html"]
        return {status_of(port, page) for page in pages} != {404}
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    try:
        with anyone.wrap_socket(socket.create_connection(("127.0.0.1", port), 60)) as secure:
            # Dask greets a peer as soon as it has accepted it.
            return bool(secure.recv(1))
    except (ssl.SSLError, ConnectionError) as error:
        # With no encryption, that greeting comes in place of the handshake.
        return getattr(error, "reason", None) == "WRONG_VERSION_NUMBER"


@pytest.mark.parametrize("recipe", RECIPES, ids=["gpus", "slurm"])
def test_a_cluster_serves_its_owner_alone(recipe, folder, shell):
    (folder / "study.py").write_text(STUDY)
    with running(recipe, shell) as process:
        said = []
        while (line := process.stdout.readline()) and not line.startswith("ended"):
            said.append(line)
        assert line == "ended 0\n" and "'gso_lon_deg'" in said[-1], said
        assert json.loads(Path("scheduler.json").read_text())["address"].startswith("tls://")
        [keys] = folder.glob("dask-keys.*")
        assert keys.stat().st_mode & 0o77 == 0
        ports = {
            connection.laddr.port
            for child in psutil.Process(process.pid).children(recursive=True)
            for connection in child.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        assert len(ports) >= 4 and not any(map(serves_a_stranger, ports))
