"""Graph convolutional networks in C++ and CUDA. The PyTorch layer is in `gcn_cuda.torch`."""

from . import _core
from ._core import (
    Dataset,
    DeviceError,
    Diverged,
    Error,
    InputError,
    IoError,
    OutOfMemory,
    load_dataset,
)
from ._estimator import GCN
from ._operations import FusedLayer, Spmm

__version__: str = _core.version()
__all__ = [
    "GCN",
    "Dataset",
    "DeviceError",
    "Diverged",
    "Error",
    "FusedLayer",
    "InputError",
    "IoError",
    "OutOfMemory",
    "Spmm",
    "load_dataset",
]
