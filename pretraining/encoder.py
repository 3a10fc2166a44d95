"""Train the encoder, and write models/encoder.npz. Needs the `benchmarks` extra, for PyTorch.

python -m pretraining.encoder [--steps N] [-o FILE]

Each batch holds pairs of clips of one sign. Two losses train the network: a cosine softmax with a margin
over each sign's prototypes (Wang et al., 2018), and a contrastive one in which a clip must match its partner
better than any other clip under dynamic time warping, which is close to how it will be used.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from benchmarks.corpora import load_corpus
from pretraining.augmentation import (
    FEWEST_STEPS,
    another_sign,
    another_signer,
    held_poses,
    holding,
    rival_poses,
    signer_centred,
)
from pretraining.data import CREDITS, wlasl_signs
from pretraining.network import EMBEDDING, TorchEncoder
from signtrellis.app.recognition.container import encoder_arrays, write_contents
from signtrellis.app.recognition.observations import any_raised, observe
from signtrellis.app.recognition.pretrained import ENCODER
from signtrellis.features.encoder import HAND_INPUTS
from signtrellis.features.hand_features import extract_features
from signtrellis.features.normalise import RATE, Normaliser

WLASL_FPS = 25.0


@dataclass(frozen=True)
class PretrainingConfig:
    steps: int = 16_000
    pairs: int = 72  # in a batch
    same_clip: float = 0.15  # share of the pairs that are two changed copies of one clip
    made_up: int = 14  # pairs that are of a made-up sign
    poses: int = 6  # pairs that are of a held pose; as many again differ from those in one finger
    strength: float = 0.9  # of the augmentation
    faceless: float = 0.25  # share of the clips
    joined: float = 0.3  # share of the clips that follow another with no pause
    prototypes: int = 4  # of a sign, in order of time
    prototype_scale: float = 20.0
    margin: float = 0.1  # cosine
    contrast_scale: float = 16.0
    learning_rate: float = 0.01  # of the matrices and prototypes; the rest take a third of it
    weight_decay: float = 0.05


def batches(
    signs: list[list[np.ndarray]], config: PretrainingConfig
) -> Iterator[tuple[list[np.ndarray], np.ndarray]]:
    """Each pair's first clip as feature rows, then each pair's second; and their signs, -1 if made up."""
    random, sizes = np.random.default_rng(0), np.array([len(clips) for clips in signs])
    idle = np.array([hands[len(hands) // 2, 0] for clips in signs for hands in clips])
    idle = idle[np.isfinite(idle[:, 0, 0])]

    def pair_of(sign: int) -> list[np.ndarray]:
        order = random.permutation(sizes[sign])
        return [signs[sign][order[0]], signs[sign][order[0 if random.random() < config.same_clip else -1]]]

    def rows_of(hands: np.ndarray) -> np.ndarray:
        hands = another_signer(hands, WLASL_FPS, idle[random.integers(len(idle))], config.strength, random)
        face = np.tile([0, 0, np.nan if random.random() < config.faceless else 1], (len(hands), 1))
        return extract_features(Normaliser().push(np.arange(len(hands)) / RATE, hands, face))

    while True:
        drawn = random.choice(len(signs), config.pairs, replace=False, p=sizes / sizes.sum())
        pairs = [pair_of(sign) for sign in drawn]
        # A made-up sign is in the batch with the one that it was made from, which is its hardest rival.
        for number in range(config.made_up):
            pairs[number], drawn[number] = another_sign(pairs[-1 - number], pairs[number], random), -1
        for number in range(config.made_up, config.made_up + 2 * config.poses, 2):
            poses, donors = (held_poses(pair, random) for pair in pairs[number : number + 2])
            rivals = poses, rival_poses(poses, donors, random)
            pairs[number : number + 2] = [[holding(pose, random) for pose in pair] for pair in rivals]
            drawn[number : number + 2] = -1
        yield [rows_of(pair[side]) for side in (0, 1) for pair in pairs], np.tile(drawn, 2)


def prototype_loss(
    embeddings: Tensor,
    clip_of_step: np.ndarray,
    signs: np.ndarray,
    prototypes: Tensor,
    config: PretrainingConfig,
) -> Tensor:
    """Each step is compared with the prototypes of its part of the clip."""
    lengths = np.maximum(np.bincount(clip_of_step, minlength=len(signs)), 1)[clip_of_step]
    progress = (np.arange(len(lengths)) - np.searchsorted(clip_of_step, clip_of_step) + 0.5) / lengths
    nearness = np.exp(-2 * (config.prototypes * progress[:, None] - np.arange(config.prototypes) - 0.5) ** 2)
    shares = torch.tensor(
        nearness / nearness.sum(axis=1, keepdims=True) / lengths[:, None], dtype=torch.float32
    )
    parts = torch.zeros(len(signs), *prototypes.shape[1:])
    parts = parts.index_add(0, torch.tensor(clip_of_step), shares[:, :, None] * embeddings[:, None])
    cosines = parts[signs >= 0].flatten(1) @ functional.normalize(prototypes, dim=2).flatten(1).T
    targets = torch.tensor(signs[signs >= 0])
    logits = config.prototype_scale * (cosines - config.margin * functional.one_hot(targets, len(prototypes)))
    return functional.cross_entropy(logits, targets, label_smoothing=0.05)


@njit(cache=True)
def warping_paths(cosines: np.ndarray, row_bounds: np.ndarray, column_bounds: np.ndarray) -> np.ndarray:
    """Weights like `cosines`: in each block, those of the best symmetric warping path, which sum to one."""
    weights = np.zeros_like(cosines)
    best = np.empty((np.diff(row_bounds).max() + 1, np.diff(column_bounds).max() + 1), np.float32)
    best[0], best[:, 0], best[0, 0] = -np.inf, -np.inf, 0
    for top, bottom in zip(row_bounds[:-1], row_bounds[1:]):  # noqa: B905, RUF007
        for left, right in zip(column_bounds[:-1], column_bounds[1:]):  # noqa: B905, RUF007
            down, across = 0.5 / max(bottom - top, 1), 0.5 / max(right - left, 1)
            for i in range(bottom - top):
                for j in range(right - left):
                    cosine = cosines[top + i, left + j]
                    straight = max(best[i, j + 1] + down * cosine, best[i + 1, j] + across * cosine)
                    best[i + 1, j + 1] = max(best[i, j] + (down + across) * cosine, straight)
            i, j = bottom - top - 1, right - left - 1
            while i >= 0 and j >= 0:
                cosine = cosines[top + i, left + j]
                above, beside = best[i, j + 1] + down * cosine, best[i + 1, j] + across * cosine
                diagonal = best[i, j] + (down + across) * cosine >= max(above, beside)
                up, back = diagonal or above >= beside, diagonal or above < beside
                weights[top + i, left + j] = up * down + back * across
                i, j = i - up, j - back
    return weights


def contrastive_loss(embeddings: Tensor, clip_of_step: np.ndarray, config: PretrainingConfig) -> Tensor:
    bounds = np.searchsorted(clip_of_step, np.arange(2 * config.pairs + 1))
    half, members = (
        bounds[config.pairs],
        functional.one_hot(torch.tensor(clip_of_step) % config.pairs, config.pairs).float(),
    )
    cosines = embeddings[:half] @ embeddings[half:].T
    paths = warping_paths(cosines.detach().numpy(), bounds[: config.pairs + 1], bounds[config.pairs :] - half)
    logits = config.contrast_scale * members[:half].T @ (cosines * torch.from_numpy(paths)) @ members[half:]
    partners = torch.arange(config.pairs)
    ranking = (functional.cross_entropy(logits, partners) + functional.cross_entropy(logits.T, partners)) / 2
    # Each pair must also beat the whole batch's strangers, so that one threshold serves every sign.
    strangers = logits[~torch.eye(config.pairs, dtype=torch.bool)].logsumexp(0) - np.log(config.pairs)
    return (ranking + functional.softplus(strangers - logits.diagonal()).mean()) * 0.6


def train_encoder(config: PretrainingConfig) -> TorchEncoder:
    torch.manual_seed(0)
    clips = [[signer_centred(it.recording) for it in examples] for examples in wlasl_signs()[0].values()]
    signs = [usable for own in clips if (usable := [hands for hands in own if len(hands) >= FEWEST_STEPS])]
    source, random = batches(signs, config), np.random.default_rng(1)
    sample = np.concatenate([rows[:, :HAND_INPUTS] for _ in range(10) for rows in next(source)[0]])
    network = TorchEncoder(
        torch.tensor(np.nanmean(sample, axis=0)), torch.tensor(np.nanstd(sample, axis=0) + 0.02)
    )
    prototypes = nn.Parameter(0.05 * torch.randn(len(signs), config.prototypes, EMBEDDING))

    matrices, others = (
        [it for it in network.parameters() if (it.ndim == 2) == kind] for kind in (True, False)
    )
    rate = config.learning_rate
    optimisers = [
        torch.optim.Muon(matrices, rate, config.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([{"params": others, "lr": rate / 3}, {"params": [prototypes]}], rate, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            it, lambda step: min((step + 1) / 50, 1, (1 - step / config.steps) / 0.7)
        )
        for it in optimisers
    ]
    for step in trange(config.steps, mininterval=5):
        batch, labels = next(source)
        clip_of_step = np.repeat(np.arange(len(batch)), [len(rows) for rows in batch])
        context = np.concatenate(
            [np.arange(len(it)) + 99 * (random.random() < config.joined) for it in batch]
        )
        # Few distinct shapes let PyTorch reuse its compiled matrix products.
        padding = (0, -len(context) % 256)
        rows = np.pad(np.concatenate(batch), (padding, (0, 0)), constant_values=np.nan)
        with torch.autocast("cpu", torch.bfloat16):
            embeddings = network(torch.from_numpy(rows), torch.from_numpy(np.pad(context, padding)))
        shown = np.flatnonzero(any_raised(rows))
        thinned = shown[step % 2 :: 2]
        loss = prototype_loss(embeddings[shown], clip_of_step[shown], labels, prototypes, config)
        (loss + contrastive_loss(embeddings[thinned], clip_of_step[thinned], config)).backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=PretrainingConfig.steps)
    parser.add_argument("-o", "--output", type=Path, default=ENCODER)
    options = parser.parse_args()
    network = train_encoder(PretrainingConfig(options.steps)).eval()
    encoder, rows = network.exported(), observe(load_corpus("wlasl2000").examples[0].recording)
    # The two networks must agree, but for the rounding of the weights to halves.
    expected = network(torch.from_numpy(rows), torch.arange(len(rows))).detach().numpy()
    np.testing.assert_allclose(encoder.embed(rows[:, None])[:, 0], expected, atol=0.003)
    write_contents(
        options.output, "encoder", {"credit": f"Encoder: {CREDITS['wlasl']}"}, encoder_arrays(encoder)
    )


if __name__ == "__main__":
    main()
