"""The graph of documents and words of Text GCN (Yao, Mao and Luo, 2019)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

WINDOW = 20


def counts(rows: list[np.ndarray], words: int) -> sparse.csr_array:
    """How often each row has each word."""
    offsets = np.cumsum([0, *map(len, rows)])
    ones = np.ones(offsets[-1], np.float32)
    matrix = sparse.csr_array((ones, np.concatenate(rows), offsets), (len(rows), words))
    matrix.sum_duplicates()
    return matrix


def word_to_word(documents: list[np.ndarray], words: int) -> sparse.coo_array:
    """Pointwise mutual information over sliding windows, where it is positive."""
    views = (sliding_window_view(text, min(WINDOW, len(text))) for text in documents)
    windows = counts([window for view in views for window in view], words)
    holding = np.bincount(windows.indices, minlength=words)
    pairs = sparse.triu(windows.T @ windows, 1)
    information = np.log(pairs.data * windows.shape[0] / holding[pairs.row] / holding[pairs.col])
    pairs.data = np.maximum(information, 0)
    return pairs + pairs.T


def text_graph(texts: list[list[str]]) -> sparse.csr_array:
    """Documents come first, and are joined to their words by TF-IDF."""
    number: dict[str, int] = {}
    documents = [
        np.array([number.setdefault(word, len(number)) for word in text]) for text in texts
    ]
    weights = counts(documents, len(number))
    weights.data *= np.log(len(texts) / np.bincount(weights.indices))[weights.indices]
    blocks = [[None, weights], [weights.T, word_to_word(documents, len(number))]]
    graph = sparse.block_array(blocks, format="csr", dtype=np.float32)
    graph.eliminate_zeros()
    return graph
