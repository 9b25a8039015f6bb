"""Spmm and FusedLayer, on arrays that are not copied."""

import numpy as np
import pytest
import torch

from gcn_cuda import FusedLayer, InputError, Spmm
from problems import assert_agree, random_edges

PATH = ([0, 1], [1, 2])


def test_writes_into_the_callers_strided_array():
    x = np.array([[1], [2], [4]], np.float32)
    x.flags.writeable = False
    whole = np.zeros((3, 3), np.float32)
    Spmm(PATH, 1, device="cpu").forward(x, whole[:, 1:2])
    expected = [[0, value, 0] for value in (1.316497, 2.707908, 2.816497)]
    np.testing.assert_allclose(whole, expected, atol=1e-6)
    Spmm(PATH, 1, device="cpu", norm="row").forward(x, whole[:, 1:2])
    np.testing.assert_allclose(whole[:, 1], [1.5, 7 / 3, 3], atol=1e-6)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 1e-2)])
def test_operations_follow_autograd_with_values_per_call(device, dtype, tolerance):
    edge_index, values = random_edges(0, device=device)
    x, weight, bias, dy = (torch.randn(s, device=device) for s in [(40, 6), (6, 6), (6,), (40, 6)])
    x, dy = x.to(dtype), dy.to(dtype)
    leaves = [given.float().clone().requires_grad_() for given in (x, weight, bias, values)]
    matrix = weight.new_zeros(40, 40).index_put(
        tuple(edge_index.flip(0)), leaves[3], accumulate=True
    )
    y, dx, dweight, dbias, dvalues = map(torch.empty_like, (dy, x, weight, bias, values))
    planning = {"nodes": 40, "takes_values": True, "device": device, "dtype": dtype}

    spmm = Spmm(edge_index, 6, **planning)
    spmm.forward(x, y, values)
    spmm.backward(dy, dx, values)
    spmm.values_gradient(x, dy, dvalues)
    product = matrix @ leaves[0]
    gradients = torch.autograd.grad(product, leaves[::3], dy.float(), retain_graph=True)
    assert_agree([y.float(), dx.float(), dvalues], [product, *gradients], tolerance)

    layer = FusedLayer(edge_index, 6, 6, **planning)
    saved = weight.new_empty(layer.saved_floats)
    layer.forward(x, weight, bias, y, saved, values)
    layer.backward(x, weight, dy, saved, dweight, dbias, dx, values, dvalues)
    expected = (product @ leaves[1] + leaves[2]) * (y > 0)  # Rounding may move a value past zero.
    assert_agree([y.float()], [(product @ leaves[1] + leaves[2]).relu()], tolerance)
    gradients = torch.autograd.grad(expected, leaves, dy.float())
    assert_agree([dx.float(), dweight, dbias, dvalues], gradients, tolerance)


def test_refuses_arrays_that_do_not_fit_the_plan():
    spmm = Spmm(PATH, 2, device="cpu")
    x = np.zeros((3, 2), np.float32)
    for y, words in [
        (np.zeros((3, 2)), "y is not float32"),
        (x[:2].copy(), r"y has shape \(2, 2\); it must be \(3, 2\)"),
        (x.ravel().copy(), "y has shape"),
        (x.copy("F"), "y has rows that overlap|not contiguous"),
        (x.copy()[::-1], "run backwards"),
        (torch.zeros(1, 2).expand(3, 2), "overlap"),
        (x, "y overlaps x"),
    ]:
        with pytest.raises(InputError, match=words):
            spmm.forward(x, y)
    with pytest.raises(TypeError):
        spmm.forward(x, np.broadcast_to(x.copy(), (3, 2)))
    with pytest.raises(InputError, match="is not bfloat16"):
        Spmm(PATH, 2, device="cpu", dtype="bfloat16").forward(x, x.copy())
    with pytest.raises(InputError, match="dtype is 'float16'"):
        Spmm(PATH, 2, dtype=np.float16)
    with pytest.raises(TypeError, match="loops"):
        Spmm(PATH, 2, loops=False)
