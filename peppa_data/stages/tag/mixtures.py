"""Gaussian mixtures of two sides' frames, adapted from one mixture of everyone's.

Where a side has few frames of some sound it keeps everyone's component, so that sound says little.
Mixtures fitted apart would count every sound that a narrator has not yet made against them.
The constants were chosen on the `tune` speakers of benchmarks/narrator.py.
"""

import numpy as np

from peppa_data.stages.tag.clusters import memberships

POOLED_FRAMES = 40
"""Everyone's covariances are drawn towards their average with the weight of this many frames."""
MEAN_FRAMES, COVARIANCE_FRAMES = 8, 60
"""A side's means and covariances are drawn towards everyone's with these weights."""
LEAST_VARIANCE = 0.15
LEAST_SHARE = 0.02


def moments(frames: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each centre, the summed outer products of its frames, each with a 1 appended.

    The last row thus holds their sum and their count. The moments of sets of frames add up.
    """
    rows, shares = _with_one(frames), memberships(frames, centres, softness=1.0).T
    near = ((rows[share > LEAST_SHARE], share[share > LEAST_SHARE]) for share in shares)
    return np.array([(own.T * share) @ own for own, share in near], np.float64)


def _with_one(frames: np.ndarray) -> np.ndarray:
    return np.column_stack([frames, np.ones(len(frames), np.float32)])


def _scatter(summed: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The summed outer products of the frames' offsets from the means."""
    cross = (summed[:, -1, :-1] - summed[:, -1, -1:] * means / 2)[:, :, None] * means[:, None]
    return summed[:, :-1, :-1] - cross - cross.mT


class Mixture:
    def __init__(self, side: np.ndarray, everyone: np.ndarray) -> None:
        """Both are `moments` around the same centres."""
        total, count = everyone[:, -1, -1:] + 1e-3, side[:, -1, -1:]
        means = everyone[:, -1, :-1] / total
        scatter = _scatter(everyone, means)
        scatter += POOLED_FRAMES * scatter.sum(axis=0) / total.sum()
        usual = scatter / (total + POOLED_FRAMES)[:, None]

        means = (side[:, -1, :-1] + MEAN_FRAMES * means) / (count + MEAN_FRAMES)
        scatter = _scatter(side, means) + COVARIANCE_FRAMES * usual
        covariances = scatter / (count + COVARIANCE_FRAMES)[:, None]
        roots = np.linalg.cholesky(covariances + LEAST_VARIANCE * np.eye(means.shape[1]))
        whiten = np.linalg.inv(roots)
        # One product whitens a frame's offset from every component's mean.
        affine = np.concatenate([whiten, -whiten @ means[:, :, None]], axis=2)
        self.whiten = np.concatenate(affine).T.astype(np.float32)
        volumes = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        self.heights = (np.log((count[:, 0] + 1) / (count + 1).sum()) - volumes).astype(np.float32)

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        """The log-likelihood of each frame, up to a constant."""
        offsets = (_with_one(frames) @ self.whiten).reshape(len(frames), len(self.heights), -1)
        each = self.heights - np.einsum("fcd,fcd->fc", offsets, offsets) / 2
        best = each.max(axis=1)
        return best + np.log(np.exp(np.maximum(each - best[:, None], -25)).sum(axis=1))
