import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

# PyG 2.8 scripts some classes on import, and PyTorch 2.16 no longer has TorchScript.
if not hasattr(torch.jit, "script"):
    torch.jit.script = lambda unchanged: unchanged


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        if os.environ.get("GCN_REQUIRE_GPU") == "1":
            pytest.fail("there is no GPU")
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture(scope="session")
def data_dir():
    if "GCN_DATA_DIR" not in os.environ:
        if os.environ.get("GCN_REQUIRE_DATA") == "1":
            pytest.fail("GCN_DATA_DIR is not set")
        pytest.skip("GCN_DATA_DIR is not set")
    return Path(os.environ["GCN_DATA_DIR"])


@pytest.fixture(scope="session")
def command():
    """Runs one of the wheel's programs, and returns its standard output."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(name, *arguments):
        line = [shutil.which(name, path=folders), *map(str, arguments)]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture(scope="session")
def cora_file(data_dir, command, tmp_path_factory):
    path = tmp_path_factory.mktemp("cora") / "cora.npz"
    command("gcn_bench", "--dataset", "planetoid/cora", "--export", path)
    return path
