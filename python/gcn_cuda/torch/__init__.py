"""A drop-in for PyTorch Geometric's `GCNConv`. It needs PyTorch, and not PyG."""

from ._conv import GCNConv
from ._plans import clear_cache, set_cache_limit

__all__ = ["GCNConv", "clear_cache", "set_cache_limit"]
