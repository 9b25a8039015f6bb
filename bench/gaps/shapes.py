"""Graphs of extreme shapes, each as a row per edge between nodes numbered from 0."""

import math

import numpy as np

BLOCK = 200


def star(nodes: int) -> np.ndarray:
    leaves = np.arange(1, nodes)
    return np.column_stack([np.zeros_like(leaves), leaves])


def path(nodes: int) -> np.ndarray:
    return np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)])


def grid(nodes: int) -> np.ndarray:
    side = math.isqrt(nodes)
    along = path(nodes)
    across = np.column_stack([np.arange(nodes - side), np.arange(side, nodes)])
    return np.concatenate([along[along[:, 1] % side != 0], across])


def blocks(nodes: int) -> np.ndarray:
    """Cliques with no edge between them."""
    clique = np.column_stack(np.triu_indices(BLOCK, 1))
    return np.concatenate([clique + first for first in range(0, nodes - BLOCK + 1, BLOCK)])


def scattered(nodes: int) -> np.ndarray:
    """About ten neighbours each, with no locality at all."""
    edges = np.random.default_rng(1).integers(nodes, size=(5 * nodes, 2))
    return edges[edges[:, 0] != edges[:, 1]]
