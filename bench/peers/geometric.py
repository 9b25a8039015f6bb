"""PyTorch Geometric, which must be imported from here."""

import torch

# PyG 2.8 scripts its pooling classes on import, and PyTorch 2.16 no longer has TorchScript.
if not hasattr(torch.jit, "script"):
    torch.jit.script = lambda unchanged: unchanged

from torch_geometric import nn, utils

__all__ = ["nn", "utils"]
