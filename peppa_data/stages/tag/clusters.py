"""Sampling and soft k-means, without randomness so that a series always gives one result."""

import numpy as np

ROUNDS = 4


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """At most this many of the rows, spread over all of them."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]


def memberships(frames: np.ndarray, centres: np.ndarray, softness: float) -> np.ndarray:
    """Each frame's share in each centre. `softness` is the variance around a centre."""
    closeness = frames @ (centres.T / softness)
    closeness -= (centres**2).sum(axis=1) / (2 * softness)
    closeness -= closeness.max(axis=1, keepdims=True)
    # The floor keeps every centre in use and every number clear of slow subnormals.
    shares = np.exp(np.maximum(closeness, -25, out=closeness), out=closeness)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def unit(points: np.ndarray) -> np.ndarray:
    return points / (np.linalg.norm(points, axis=-1, keepdims=True) + 1e-9)


def k_means(frames: np.ndarray, count: int, softness: float) -> np.ndarray:
    centres = evenly(frames, count)
    for _ in range(ROUNDS):
        shares = memberships(frames, centres, softness)
        centres = shares.T @ frames / shares.sum(axis=0)[:, None]
    return centres
