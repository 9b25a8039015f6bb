"""The estimator."""

import os
import tempfile
import time
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array
from ._core import InputError
from ._datasets import Inputs, read_inputs
from ._graphs import ends_of
from ._options import assign, open_device
from ._targets import classes_of, set_targets

_PARTS = ("train", "validation", "test")
_STATED = {"activation", "scale", "target", "norm", "self_loops", "directed"}


@dataclass(eq=False, repr=False)
class GCN:
    """A graph convolutional network. An option that is None has the preset's value."""

    preset: str = "standard"
    _: KW_ONLY
    task: str | None = None
    target: str | None = None

    hidden: int | Sequence[int] | None = None
    activation: str | None = None
    bias: bool | None = None
    scale: str | None = None
    filter: str | None = None
    degree: int | None = None
    largest_eigenvalue: float | None = None
    dense_first: int | None = None
    dense_last: int | None = None
    residual: bool | None = None
    normalization: str | None = None
    readout: str | None = None

    norm: str | None = None
    self_loops: str | None = None
    directed: bool | None = None
    repeats: str | None = None

    dropout: float | None = None
    input_dropout: float | None = None
    lr: float | None = None
    weight_decay: float | None = None
    epochs: int | None = None
    patience: int | None = None
    stop_rule: str | None = None
    seed: int | None = None
    class_weights: str | Sequence[float] | None = None
    split: tuple[float, float, float] | None = None

    device: str = "auto"
    threads: int = 0
    precision: str = "fp32"

    def fit(
        self,
        graph: Any,
        x: Any = None,
        y: Any = None,
        *,
        train: Any = None,
        validation: Any = None,
        test: Any = None,
        edge_weight: Any = None,
        samples: Any = None,
        supports: Any = None,
    ) -> "GCN":
        """Trains from the start. If that fails or is interrupted, the earlier model stays."""
        device = self._device()
        if self.split is not None and np.shape(self.split) != (len(_PARTS),):
            raise InputError(f"split is {self.split!r}; give three shares, as in (60, 20, 20)")
        inputs = read_inputs(graph, x, edge_weight, samples, supports, self.task)
        options = self._options(inputs)
        parts = dict(zip(_PARTS, (train, validation, test), strict=True))
        parts = {name: part for name, part in parts.items() if part is not None}
        data, classes = inputs.data, None
        if self.task == "link" and data.task == "node":
            if y is not None or parts:
                raise InputError("links are learnt from the edges, with no labels or masks")
            data = _core.hold_out_links(data, self.split, options.run.seed)
        elif self.task not in (None, data.task):
            raise InputError(f"task is {self.task!r}, but the data is for the {data.task} task")
        else:
            classes = self._label(inputs, y)
            self._divide(inputs, parts, options.run.seed)
        if isinstance(self.class_weights, str) and self.class_weights == "balanced":
            options.class_weights = data.balanced_class_weights()
        else:
            assign({"class_weights": self.class_weights}, options)

        started = time.perf_counter()
        trainer = _core.Trainer(data, options, device)
        planned = time.perf_counter()
        result = trainer.fit()
        self.setup_ms_: float = 1e3 * (planned - started)
        self.train_ms_: float = 1e3 * (time.perf_counter() - planned)

        self._adopt(result.model, classes)
        epochs = result.history
        self.history_: dict[str, Array] = {
            name: np.array([getattr(epoch, name) for epoch in epochs])
            for name in ("train_loss", "val_loss", "val_accuracy")
        }
        self.model_epoch_: int = result.model_epoch
        self.scores_: dict[str, dict[str, float]] = {
            "validation": result.validation,
            "test": result.test,
        }
        self.split_: dict[str, Array] = dict(zip(_PARTS, trainer.split(), strict=True))
        for doubt in trainer.warnings(result, data):
            warnings.warn(doubt, stacklevel=2)
        return self

    def predict(self, graph: Any, x: Any = None, **data: Any) -> Array:
        """A class, a row of 0 and 1, or values, per example. `data` is as for `predict_proba`."""
        outputs = self._outputs(graph, x, **data)
        if self._fitted().target == "class":
            return self.classes_[outputs.argmax(axis=1)]
        outputs = outputs[:, 0] if outputs.shape[1] == 1 else outputs
        return outputs if self._fitted().target == "value" else (outputs > 0.5).astype(np.int64)

    def predict_proba(self, graph: Any, x: Any = None, **data: Any) -> Array:
        """A row per example, and a column per class or label.

        `data` is `edge_weight`, `samples` or `supports`, as for `fit`, or for links `pairs`.
        """
        if self._fitted().target == "value":
            raise InputError("the model predicts values, which have no probabilities")
        return self._outputs(graph, x, **data)

    def embed(self, graph: Any, x: Any = None, *, layer: int | None = None, **data: Any) -> Array:
        """The output of a layer, from 0; by default of the last hidden one."""
        model = self._fitted()
        if layer is None:
            layer = max(0, model.depth - (1 if model.task == "link" else 2))
        return model.embed(self._inputs(graph, x, **data).data, layer, self._device())

    def missing_links(
        self, graph: Any, x: Any = None, *, count: int = 100, **data: Any
    ) -> list[tuple[Any, Any, float]]:
        """The likeliest pairs of nodes that have no edge, each with its probability."""
        inputs = self._inputs(graph, x, **data)
        names = inputs.names() or range(inputs.data.graph.nodes)
        links = self._fitted().missing_links(inputs.data, count, self._device())
        return [(names[link.source], names[link.target], link.probability) for link in links]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the safetensors file that `gcn predict` and the C++ library read."""
        self._fitted().save(path, overwrite)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        device: str = "auto",
        threads: int = 0,
        precision: str = "fp32",
        **stated: Any,
    ) -> "GCN":
        """Reads a model from `save` or `gcn train`, with the options that it was trained with.

        It also reads the weights of a stack of PyG's GCNConv layers. They come without options, so
        you may state `activation`, `scale`, `target`, `norm`, `self_loops` and `directed`.
        """
        model = _core.Model.load(path)
        options = model.options
        if refused := stated.keys() - (_STATED if _core.holds_pyg_weights(path) else set()):
            raise InputError(f"{min(refused)} cannot be stated for the model in {path}")
        assign(stated, model, options.graph, options.model)
        saved = {
            field.name: getattr(group, field.name)
            for field in fields(cls)
            for group in (options.graph, options.model, options.run)
            if hasattr(group, field.name)
        }
        saved.update(task=model.task, target=model.target, class_weights=options.class_weights)
        loaded = cls(**saved, device=device, threads=threads, precision=precision)
        loaded._adopt(model, None)
        return loaded

    def __repr__(self) -> str:
        values = ((field, getattr(self, field.name)) for field in fields(self))
        given = (f"{f.name}={value!r}" for f, value in values if repr(value) != repr(f.default))
        return f"GCN({', '.join(given)})"

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(path := Path(folder, "model"))
                state["_model"] = path.read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "model")).write_bytes(state["_model"])
                self._model = _core.Model.load(path)

    def _device(self) -> _core.Device:
        return open_device(self.device, self.threads, self.precision)

    def _options(self, inputs: Inputs) -> _core.Options:
        options = _core.preset(self.preset, self.task or inputs.data.task)
        options.graph.directed = inputs.directed
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        if isinstance(self.hidden, int | np.integer):
            given["hidden"] = [self.hidden]
        assign(given, options.graph, options.model, options.run)
        return options

    def _label(self, inputs: Inputs, y: Any) -> Array | None:
        labels = inputs.labels if y is None else inputs.per_example(y, "y")
        if labels is not None:
            return set_targets(inputs.data, labels, self.target)
        if inputs.graph is not None:
            raise InputError("there are no labels; give y")
        if self.target not in (None, kind := inputs.data.target):
            raise InputError(f"target is {self.target!r}, but the data set's is {kind!r}")
        return None

    def _divide(self, inputs: Inputs, parts: dict[str, Any], seed: int) -> None:
        data = inputs.data
        if parts and self.split is not None:
            raise InputError("give either split or train, validation and test")
        if self.split is None and (parts := parts or inputs.masks):
            numbers = {name: inputs.examples(parts.get(name, []), name) for name in _PARTS}
            if "train" not in parts:
                held_out = np.concatenate(list(numbers.values()))
                numbers["train"] = np.setdiff1d(data.labelled(), held_out)
            if len(numbers["train"]) == 0:
                raise InputError("there are no labelled examples to train on")
            data.set_split(*numbers.values())
        elif self.split is not None or not data.has_split:
            data.draw_split(self.split, seed)

    def _adopt(self, model: _core.Model, classes: Array | None) -> None:
        self._model = model
        self.classes_: Array = classes_of(model) if classes is None else classes

    def _fitted(self) -> _core.Model:
        if not hasattr(self, "_model"):
            raise InputError("the model is not trained yet; call fit or load")
        return self._model

    def _inputs(
        self, graph: Any, x: Any, edge_weight: Any = None, samples: Any = None, supports: Any = None
    ) -> Inputs:
        task = self._fitted().task
        inputs = read_inputs(graph, x, edge_weight, samples, supports, task)
        if task == "sample" and inputs.data.task != task:
            raise InputError("the model is for samples; give samples, with a column per node")
        return inputs

    def _outputs(self, graph: Any, x: Any, pairs: Any = None, **data: Any) -> Array:
        model = self._fitted()
        if (pairs is None) == (model.task == "link"):
            raise InputError("a model of links needs pairs, and no other model takes them")
        inputs = self._inputs(graph, x, **data)
        if pairs is not None:
            inputs.data.set_pairs(*(inputs.nodes(end, "pairs") for end in ends_of(pairs)))
        return model.predict(inputs.data, self._device())
