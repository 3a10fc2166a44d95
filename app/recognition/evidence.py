"""A close look at one stretch of signing: what speaks for each likely sign, and what for none.

An HMM judges each frame alone. Looking back over the whole stretch shows more: whether every part of
the sign was made, at about its usual pace, and whether the misfit is merely one steady offset.
"""

from typing import NamedTuple

import numpy as np

from ...hmm.inference import forward, forward_backward
from .chains import MOST_STATES, lone_chain
from .vocabulary import Vocabulary

SHORTLIST = 6
FOR_SIGN = (
    "fit",
    "steady",
    "cover",
    "pace",
    "length",
    "bag",
    "dp0",
    "df0",
    "dp1",
    "df1",
    "cp0",
    "cf0",
    "cp1",
    "cf1",
    "few",
    "norm",
)
FOR_NONE = ("none", "best state", "short", "size", "novel", "absent")
CUES = (*FOR_SIGN, *FOR_NONE)


class Scored(NamedTuple):
    """A stretch after the forward pass through every chain."""

    prepared: np.ndarray
    readings: np.ndarray
    """(steps, readings, columns) log-likelihoods."""
    frames: np.ndarray
    """(steps, columns) those of the best reading."""
    fits: np.ndarray
    """(chains,) log-likelihood a step."""


class Evidence(NamedTuple):
    chains: np.ndarray
    cues: np.ndarray
    """(len(chains) + 1, len(CUES)). The last row is for "no sign"."""


def score(vocabulary: Vocabulary, rows: np.ndarray) -> Scored:
    prepared = vocabulary.emission.prepare(rows)
    readings = vocabulary.emission.by_reading(prepared)
    frames, network = readings.max(axis=1), vocabulary.side_by_side
    frames = frames - frames[:, -1:]
    fits = forward(frames, network.topology).final[0, network.exits[1:]] / len(rows)
    return Scored(prepared, readings, frames, fits)


def shortlist(scored: Scored, size: int = SHORTLIST) -> np.ndarray:
    return np.argsort(-scored.fits)[:size]


def gather(vocabulary: Vocabulary, scored: Scored, chains: np.ndarray) -> Evidence:
    cues = np.zeros((len(chains) + 1, len(CUES)))
    cues[:-1, : len(FOR_SIGN)] = _for_signs(vocabulary, scored, chains)
    cues[-1, len(FOR_SIGN) :] = _for_none(vocabulary, scored, scored.frames)
    return Evidence(chains, cues)


def as_if_untaught(vocabulary: Vocabulary, scored: Scored, evidence: Evidence, chain: int) -> Evidence:
    """The evidence there would be if the vocabulary lacked this chain."""
    others = evidence.chains != chain
    cues = evidence.cues[np.r_[others, True]]
    frames = np.delete(scored.frames, vocabulary.states(chain), axis=1)
    cues[-1, len(FOR_SIGN) :] = _for_none(vocabulary, scored, frames)
    return Evidence(evidence.chains[others], cues)


def _for_none(vocabulary: Vocabulary, scored: Scored, frames: np.ndarray) -> list[float]:
    emission = vocabulary.emission
    z = scored.prepared[:, 0, emission.spans[1]]
    q = (z * z / (1 + emission.stream_priors[1].projection.spread)).mean(1)
    novel = np.log(q[np.isfinite(q)]).mean() if np.isfinite(q).any() else 0.0
    absent = np.isnan(scored.prepared[:, :, emission.spans[1].start]).all(1).mean()
    return [
        1.0,
        frames.max(axis=1).mean() / 10,
        10 / (len(frames) + 5),
        np.log(len(vocabulary.names)),
        novel,
        absent,
    ]


def _for_signs(vocabulary: Vocabulary, scored: Scored, chains: np.ndarray) -> np.ndarray:
    T, K, N = len(scored.frames), len(chains), MOST_STATES
    emission = vocabulary.emission
    post = np.zeros((K, T, N), np.float32)
    for k, index in enumerate(chains):
        n = int(vocabulary.lengths[index])
        own = scored.frames[:, np.r_[vocabulary.states(index), -1]]
        post[k, :, :n] = forward_backward(own, lone_chain(n), by_column=True).posteriors[:, :n]
    valid = np.arange(N) < vocabulary.lengths[chains, None]
    states = np.where(valid, vocabulary.bounds[chains, None] + np.arange(N), 0)
    L = scored.frames[:, states].transpose(1, 0, 2)
    dur = vocabulary.durations[states] * valid
    ow = dur / dur.sum(1, keepdims=True)
    steady = (np.cumsum(ow, 1)[:, None, :] < ((np.arange(T) + 0.5) / T)[None, :, None]).sum(2).clip(0, N - 1)
    h = (post.sum(1) + 0.5) * valid
    h /= h.sum(1, keepdims=True)
    out = [
        scored.fits[chains] / 10,
        np.take_along_axis(L, steady[..., None], 2).mean((1, 2)) / 10,
        (L.max(1) * ow).sum(1) / 10,
        -5 * ((np.sqrt(h) - np.sqrt(ow)) ** 2).sum(1),
        -(np.log((T + 3) / (dur.sum(1) + 3)) ** 2),
        (L.mean(1) * ow).sum(1) / 10,
    ]
    best = np.take_along_axis(states, post.argmax(2), 1)
    t = np.arange(T)
    Z = scored.prepared[t, scored.readings[t, :, best].argmax(2)]
    inside = post.sum(2) > 0.5
    dyn, cos = [], []
    for span, model in list(zip(emission.spans, emission.streams))[:4]:
        z = Z[:, :, span]
        u = inside & np.isfinite(z[..., 0])
        z = np.nan_to_num(z)
        mu = model.means[best]
        e = z - mu
        w = u / (10 + (e * e).sum(2))
        w /= w.sum(1, keepdims=True) + 1e-9

        def var(x):
            return (w * (x * x).sum(2)).sum(1) - ((w[:, None] @ x)[:, 0] ** 2).sum(1)

        dyn.append(u.mean(1) * -3 * np.log((8 + var(e)) / (8 + var(z))))
        cos.append(3 * (u * (z * mu).sum(2) / np.sqrt((z * z).sum(2) * (mu * mu).sum(2) + 1e-3)).mean(1))
    norm = (np.log(8 + emission.streams[1].terms[0][states]) * ow).sum(1) - 4
    return np.stack([*out, *dyn, *cos, 1 / np.maximum(vocabulary.examples[chains], 1), norm], 1)
