"""Making demonstrations: sort a sign's clips into variants, align each variant's clips, and average them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...features.geometry import FACE_WIDTH_IN_HANDS, NOMINAL_NOSE, hand_sizes
from ...features.hand_features import BONE_LENGTHS, BONE_ROOTS, HANDSHAPES, WIDTH
from ...features.normalise import SLACK
from ...features.recording import Recording
from .config import VariantConfig
from .demonstrations import MOST_VARIANTS, POSES, UNIT, Demonstrations
from .exemplars import MOST_FOR_A_SIGN, pooled
from .fitting import Utterance
from .observations import raised
from .sign_models import SignModels
from .warping import warp

_VARIANTS_AT_ONCE = 64
_BONE_DIRECTIONS = np.concatenate([hand.start + np.arange(4, 46) for hand in HANDSHAPES])


class KeyPoses(NamedTuple):
    """A clip at `POSES` even times, in hand sizes from the nose. Batches have further axes in front."""

    hands: np.ndarray
    """(POSES, 2, 21, 3)"""
    shown: np.ndarray
    """(POSES, 2)"""
    size: np.ndarray
    """A hand's size in face widths; 0 if no face was seen."""
    steps: np.ndarray
    times: np.ndarray
    """(POSES,) on the recording's clock."""


def demonstrate(
    earlier: SignModels, clips: Sequence[Utterance], recordings: Sequence[Recording], config: VariantConfig
) -> Demonstrations:
    """`earlier`'s demonstrations, and those of these `embedded` clips, each a part of its recording."""
    numbers: dict[int, list[int]] = {}
    for number, clip in enumerate(clips):
        if raised(clip.rows).any():
            numbers.setdefault(clip.chains[0], []).append(number)
    by_size: dict[int, list[tuple[int, int, list[int]]]] = {}
    for chain, own in numbers.items():
        # A few new clips don't speak for a sign that an older model learned from many.
        outnumbered = earlier.examples[chain] > len(own) and not earlier.demonstrations.of(chain)
        if earlier.is_sign[chain] and not outnumbered:
            own = own[-MOST_FOR_A_SIGN:]
            for members in _variants([clips[number].rows for number in own], earlier, config):
                averaged = [own[member] for member in members[: config.most_averaged]]
                by_size.setdefault(len(averaged), []).append((chain, len(members), averaged))

    made = []
    for variants in by_size.values():
        for first in range(0, len(variants), _VARIANTS_AT_ONCE):
            chains, counts, members = zip(*variants[first : first + _VARIANTS_AT_ONCE], strict=True)
            poses = [key_poses(clips[number], recordings[number]) for own in members for number in own]
            fields = (np.array(it).reshape(len(chains), -1, *it[0].shape) for it in zip(*poses, strict=True))
            averages = _averaged(KeyPoses(*fields), config)
            made.append(Demonstrations(np.array(chains), np.array(counts), *averages))
    return earlier.demonstrations.extended(*made)


def _variants(clips: list[np.ndarray], vocabulary: SignModels, config: VariantConfig) -> Iterator[np.ndarray]:
    """Quality-threshold clustering (Heyer et al., 1999). Each variant's clips, the most typical first."""
    if vocabulary.encoder:
        steps, least = [rows[:, WIDTH:][:, : vocabulary.encoder.width] for rows in clips], config.same_variant
    else:
        steps, least = [np.nan_to_num(rows[:, _BONE_DIRECTIONS]) for rows in clips], config.same_bones
    vectors = np.concatenate([pooled(it[:, None]) for it in steps])
    cosines, left = vectors @ vectors.T, np.arange(len(clips))
    for rank in range(MOST_VARIANTS):
        among = cosines[np.ix_(left, left)]
        near = among[((among >= least) * among + 0.01 * among).sum(axis=1).argmax()]
        members = left[np.argsort(-near)[: max((near >= least).sum(), 1)]]
        if rank == 0 or len(members) > 1:
            yield members
        if len(left := left[near < least]) < 2:
            return


def key_poses(clip: Utterance, recording: Recording) -> KeyPoses:
    """The poses of a clip that has a raised hand, from the recording that it is a part of."""
    up = raised(clip.rows)
    steps = np.flatnonzero(up.any(axis=1))
    steps = steps[((np.arange(POSES) + 0.5) * len(steps) / POSES).astype(int)]
    frames = np.searchsorted(recording.time, clip.times[steps] - SLACK).clip(max=len(recording) - 1)
    hands, face = recording.hands[frames], recording.face[frames]
    face = face[np.isfinite(face[:, :2]).all(axis=1)]
    x, y, width = face.mean(axis=0) if len(face) else (NOMINAL_NOSE.real, NOMINAL_NOSE.imag, np.nan)
    hands = hands - np.array([x, y, 0], np.float32)
    if clip.mirrored:
        hands = hands[:, ::-1] * np.array([-1, 1, 1], np.float32)
    sizes = hand_sizes(hands)
    shown = up[steps] & (sizes > 0)
    size = sizes[shown].mean() if shown.any() else 1.0
    hands = np.where(shown[..., None, None] & np.isfinite(hands), hands / size, 0)
    # A lone hand is sometimes read as the other one, so only poses that show both prove a second hand.
    if shown.all(axis=1).mean() < 0.2:
        side = int(shown.sum(axis=0).argmax())
        hands[:, side] = np.where(shown[:, side, None, None], hands[:, side], hands[:, 1 - side])
        shown[:, side], shown[:, 1 - side] = shown.any(axis=1), False
    return KeyPoses(
        hands, shown, np.array(size / width if width > 0 else 0.0), np.array(len(up)), clip.times[steps]
    )


def _averaged(clips: KeyPoses, config: VariantConfig) -> tuple[np.ndarray, ...]:
    """From (variants, clips) batches, the fields of `Demonstrations` after `clips`."""
    clips = _clearest_first(clips, config)
    poses = matching_poses(clips.hands, clips.shown)
    aligned = (*np.ogrid[: len(poses), : poses.shape[1], :1][:2], poses)
    (wrists, bones), shown = _skeleton(clips.hands[aligned]), clips.shown[aligned]
    weights = _mode_weights(bones, shown, config)
    # Averaging shortens a bone that points different ways, so its length is averaged apart from that.
    lengths = _blended(np.linalg.norm(bones, axis=-1, keepdims=True), weights, shown, config).clip(min=0)
    bones = _blended(bones, weights, shown, config)
    bones *= _standardised(lengths, config) / (np.linalg.norm(bones, axis=-1, keepdims=True) + 1e-6)

    # Only clips with a face know where the sign is made. The others are moved there.
    faces = clips.size > 0
    placing = np.where(faces.any(axis=1, keepdims=True), faces, True)
    typical = _blended(wrists, weights, shown, config)
    offsets = np.einsum("vcph,vcphx->vcx", shown, wrists - typical[:, None])
    offsets /= np.maximum(shown.sum(axis=(2, 3)), 1)[..., None]
    place = np.nanmedian(np.where(placing[..., None], offsets, np.nan), axis=1)
    wrists = _blended(wrists - offsets[:, :, None, None], weights, shown, config) + place[:, None, None]
    sizes = np.where(faces, clips.size, 1 / FACE_WIDTH_IN_HANDS)
    size = (sizes * placing).sum(axis=1) / placing.sum(axis=1)
    scatter = np.sqrt((((offsets - place[:, None]) ** 2).sum(axis=2) * placing).sum(1) / placing.sum(1))

    share = shown.mean(axis=1)
    up = (share > 0) & (share >= config.least_shown * share.max(axis=2, keepdims=True))
    up &= up.mean(axis=1, keepdims=True) >= config.least_shown * up.mean(axis=1).max(axis=1)[:, None, None]
    scale = (up * size[:, None, None] / UNIT).astype(np.float32)[..., None]
    return (
        faces.sum(axis=1),
        (scatter * size / UNIT).round().astype(int),
        np.maximum(clips.steps[:, 0], 2),
        np.moveaxis(wrists * scale, 1, -1).round().clip(-30_000, 30_000).astype(np.int16),
        np.moveaxis(bones * scale[..., None], 1, -1).round().clip(-127, 127).astype(np.int8),
    )


def _clearest_first(clips: KeyPoses, config: VariantConfig) -> KeyPoses:
    """With that clip in front which is typical, is tracked steadily, and moves a little more than most."""
    n_variants, n_clips = clips.size.shape
    points, shown = clips.hands[..., ::4, :2].reshape(-1, POSES, 2, 12), clips.shown.reshape(-1, POSES, 2)
    middle = slice(POSES // 5, -POSES // 5)
    quick = (np.linalg.norm(points - _smoothed(points, shown, config.slow), axis=3) * shown)[:, middle]
    quick = quick.max(axis=2).reshape(n_variants, n_clips, -1) + 0.05
    usual, seen = np.median(quick, axis=2), clips.shown.mean(axis=2).sum(axis=2)
    costs = (
        0.08 * np.arange(n_clips)
        + abs(np.log(usual / np.quantile(usual, 0.75, axis=1, keepdims=True)))
        + 0.5 * np.log(quick.max(axis=2) / usual)
        + 2 * abs(seen - np.quantile(seen, 0.75, axis=1, keepdims=True))
    )
    order = np.arange(n_variants)[:, None], costs.argsort(axis=1)
    return KeyPoses(*(field[order] for field in clips))


def _standardised(lengths: np.ndarray, config: VariantConfig) -> np.ndarray:
    """(variants, POSES, 2, 20, 1) lengths of bones, with a standard hand's proportions for the signer's."""
    own, standard = lengths.sum(axis=(1, 2), keepdims=True) + 1e-9, BONE_LENGTHS.reshape(20, 1)
    stretch = standard / standard.sum() * own.sum(axis=3, keepdims=True) / own
    return lengths * stretch.clip(1 / config.most_stretch, config.most_stretch)


def _skeleton(hands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return hands[..., 0, :2], hands[..., 1:, :] - hands[..., BONE_ROOTS, :]


def matching_poses(hands: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """(n, clips, POSES) each clip's pose for each pose of the first, from batches of `KeyPoses`' fields."""
    wrists, bones = _skeleton(hands)
    seen = shown[..., None].astype(np.float32)
    paths = wrists - (seen * wrists).sum(axis=2, keepdims=True) / (seen.sum(axis=2, keepdims=True) + 1e-6)
    described = (seen * np.concatenate([paths, bones.reshape(*shown.shape, -1)], axis=-1)).reshape(
        *shown.shape[:3], -1
    )
    distances = (described**2).sum(axis=-1)[:, :, None] - 2 * described[:, :1] @ described.swapaxes(2, 3)
    distances += (described[:, :1] ** 2).sum(axis=-1)[..., None]
    return warp(np.sqrt(np.maximum(distances, 0)))


def _mode_weights(bones: np.ndarray, shown: np.ndarray, config: VariantConfig) -> np.ndarray:
    """(variants, clips, POSES, 2): how like each hand is to the commonest hand at that moment."""
    shapes, seen = np.moveaxis(bones.reshape(*shown.shape, -1), 1, 3), np.moveaxis(shown, 1, 3)
    products = shapes @ shapes.swapaxes(3, 4)
    squares = products.diagonal(axis1=3, axis2=4)
    distances = squares[..., None] + squares[..., None, :] - 2 * products
    likeness = np.exp(-distances / (2 * config.bandwidth**2)) * seen[..., None] * seen[..., None, :]
    # A clip that is typical throughout is preferred, so that the choice does not flicker.
    density = likeness.sum(axis=4)
    density += density.mean(axis=1, keepdims=True)
    density[..., 0] *= 1.05
    modes = np.where(seen, density, -1).argmax(axis=3)
    return np.moveaxis(np.take_along_axis(likeness, modes[..., None, None], axis=3)[..., 0, :], 3, 1)


def _blended(values: np.ndarray, weights: np.ndarray, shown: np.ndarray, config: VariantConfig) -> np.ndarray:
    """The weighted mean over clips of (variants, clips, POSES, 2, ...) values, with the first clip's rhythm.

    No two signers tap or wiggle in step, so a plain mean would stand still.
    """
    weights = weights / (weights.sum(axis=1, keepdims=True) + 1e-9)
    mean, up = np.einsum("vcph,vcph...->vph...", weights, values), shown.max(axis=1)
    quick = values[:, 0] - _smoothed(values[:, 0], shown[:, 0], config.slow)
    quick[~shown[:, 0]] = 0
    return _smoothed(_smoothed(mean, up, config.slow) + quick, up, 0.5 if shown.shape[1] > 1 else 0.8)


def _smoothed(values: np.ndarray, shown: np.ndarray, deviation: float) -> np.ndarray:
    """(n, POSES, 2, ...) values blurred in time, over the (n, POSES, 2) poses that show the hand."""
    lags = np.arange(POSES, dtype=np.float32) - np.arange(POSES, dtype=np.float32)[:, None]
    kernel = np.exp(-np.minimum((lags / deviation) ** 2 / 2, 30)) * shown.swapaxes(1, 2)[:, :, None]
    kernel /= kernel.sum(axis=3, keepdims=True) + 1e-9
    return (kernel @ values.reshape(*shown.shape, -1).swapaxes(1, 2)).swapaxes(1, 2).reshape(values.shape)
