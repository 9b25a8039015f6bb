"""The fused layer as PyTorch operators, which autograd and `torch.compile` see as single steps."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from ._plans import Layer, Meaning, current_stream, find_graph, graph_of

# Comparing the edges waits for the GPU, which a CUDA graph cannot do.
_TAGS = (torch.Tag.cudagraph_unsafe,)
# The library pads a kept row, and all that it keeps, to so many floats.
_ROW_PADDING = 8
_SAVED_PADDING = 64


def _shared(**tensors: Tensor | None) -> dict[str, Any]:
    return {name: None if t is None else to_dlpack(t.contiguous()) for name, t in tensors.items()}


def _on(device: torch.device) -> AbstractContextManager[Any]:
    """Restores the current GPU, which the library changes."""
    return torch.cuda.device(device) if device.type == "cuda" else nullcontext()


def _layer(x: Tensor, weight: Tensor, bias: bool, values: Tensor | None, reorder: bool) -> Layer:
    outputs, inputs = weight.shape
    return Layer(inputs, outputs, bias, values is not None, reorder, x.dtype == torch.bfloat16)


def _forward_outputs(x: Tensor, weight: Tensor, trains: bool) -> tuple[Tensor, Tensor]:
    """A layer that does not narrow keeps A x. The compiler must know that before any plan does."""
    nodes, (outputs, inputs) = x.shape[0], weight.shape
    per_float = 2 if x.dtype == torch.bfloat16 else 1
    is_kept = trains and inputs <= outputs
    row = -(-inputs // (per_float * _ROW_PADDING)) * _ROW_PADDING if is_kept else 0
    saved = x.new_empty(nodes * row + _SAVED_PADDING, dtype=torch.float32)
    # What the library leaves unwritten must not differ from call to call.
    (saved if per_float * row > inputs else saved[-_SAVED_PADDING:]).zero_()
    return x.new_empty(nodes, outputs), saved


def _forward(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    values: Tensor | None,
    edge_index: Tensor,
    loops: bool,
    normalize: bool,
    reverse: bool,
    reorder: bool,
    trains: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """Returns A x weight^T + bias, what the backward pass needs of that, and the graph's ticket.

    `values` has an entry per edge and then, with `loops`, per node. They are used as they are.
    `x` is float32 or bfloat16, and so is the result. The other numbers are float32.
    """
    if x.is_cuda and torch.cuda.is_current_stream_capturing():
        raise RuntimeError("GCNConv cannot be captured in a CUDA graph")
    y, saved = _forward_outputs(x, weight, trains)
    with _on(x.device):
        graph = find_graph(edge_index, Meaning(x.shape[0], loops, normalize, reverse))
        stream = current_stream(x.device)
        plan = graph.plan(_layer(x, weight, bias is not None, values, reorder), stream)
        kept = saved[: plan.saved_floats] if trains else None
        arrays = _shared(x=x, weight=weight.t(), bias=bias, y=y, saved=kept, values=values)
        plan.forward(**arrays, stream=stream)
    return y, saved, graph.ticket()


def _forward_shapes(x: Tensor, weight: Tensor, *others: Any) -> tuple[Tensor, Tensor, Tensor]:
    return *_forward_outputs(x, weight, others[-1]), torch.empty(1, dtype=torch.int64, device="cpu")


def _backward_outputs(
    dy: Tensor, x: Tensor, weight: Tensor, values: Tensor | None, *others: Any
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """A gradient that is not asked for is empty."""
    bias, to_x, to_values = others[-3:]
    return (
        dy.new_empty(x.shape if to_x else 0),
        weight.new_empty(weight.shape[::-1]),
        weight.new_empty(weight.shape[0] if bias else 0),
        weight.new_empty(values.shape if values is not None and to_values else 0),
    )


def _backward(
    dy: Tensor,
    x: Tensor,
    weight: Tensor,
    values: Tensor | None,
    saved: Tensor,
    ticket: Tensor,
    reorder: bool,
    bias: bool,
    to_x: bool,
    to_values: bool,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Returns the gradients of x, weight^T, the bias and the values."""
    dx, dweight, dbias, dvalues = _backward_outputs(dy, x, weight, values, bias, to_x, to_values)
    with _on(x.device):
        stream = current_stream(x.device)
        plan = graph_of(ticket).plan(_layer(x, weight, bias, values, reorder), stream)
        plan.backward(
            **_shared(x=x, weight=weight.t(), dy=dy, saved=saved[: plan.saved_floats]),
            **_shared(dweight=dweight, dbias=dbias if bias else None, dx=dx if to_x else None),
            **_shared(values=values, dvalues=dvalues if to_values else None),
            stream=stream,
        )
    return dx, dweight, dbias, dvalues


def _remember(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    x, weight, bias, values, *_, reorder, trains = inputs
    _, saved, ticket = output
    if not trains:
        raise RuntimeError("gcn_cuda::convolve needs trains=True to have a gradient")
    ctx.mark_non_differentiable(saved)
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(x, weight, values, saved)
    # Hooks may replace a saved tensor by a copy, which would not keep the graph alive.
    ctx.ticket, ctx.reorder, ctx.has_bias = ticket, reorder, bias is not None


def _differentiate(ctx: Any, dy: Tensor | None, *_: Any) -> tuple[Tensor | None, ...]:
    needed = ctx.needs_input_grad
    if dy is None:
        return (None,) * len(needed)
    dx, dweight, dbias, dvalues = convolve_backward(
        dy, *ctx.saved_tensors, ctx.ticket, ctx.reorder, ctx.has_bias, needed[0], needed[3]
    )
    gradients = (dx, dweight.t(), dbias, dvalues)
    return tuple(gradients[i] if is_needed else None for i, is_needed in enumerate(needed))


convolve = torch.library.custom_op("gcn_cuda::convolve", _forward, mutates_args=(), tags=_TAGS)
convolve.register_fake(_forward_shapes)
convolve.register_autograd(_differentiate, setup_context=_remember)
convolve_backward = torch.library.custom_op(
    "gcn_cuda::convolve_backward", _backward, mutates_args=(), tags=_TAGS
)
convolve_backward.register_fake(_backward_outputs)
