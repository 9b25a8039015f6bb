import importlib.metadata
import subprocess
import sys
from pathlib import Path

import gcn_cuda


def python(*arguments):
    line = [sys.executable, *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_stub_is_current(tmp_path):
    """To renew it: python -m nanobind.stubgen -m gcn_cuda._core -O python/gcn_cuda"""
    python("-m", "nanobind.stubgen", "-m", "gcn_cuda._core", "-O", tmp_path)
    shipped = Path(gcn_cuda.__file__).with_name("_core.pyi")
    assert (tmp_path / "_core.pyi").read_text() == shipped.read_text()


def test_there_is_one_version(command):
    assert importlib.metadata.version("gcn_cuda") == gcn_cuda.__version__
    assert gcn_cuda.__version__ in command("gcn", "--version")


def test_pytorch_and_the_library_share_one_openmp_runtime():
    for order in ("torch, gcn_cuda", "gcn_cuda, torch"):
        maps = python("-c", f"import {order}; print(open('/proc/self/maps').read())")
        assert len({line.split()[-1] for line in maps.splitlines() if "libgomp" in line}) == 1
