"""Starts the wheel's programs. It stands apart from gcn_cuda so that they need not import NumPy."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parents[1] / "gcn_cuda" / "bin" / name, [name, *sys.argv[1:]])


def gcn() -> NoReturn:
    _become("gcn")


def gcn_bench() -> NoReturn:
    _become("gcn_bench")
