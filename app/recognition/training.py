"""From labelled recordings to a model: a flat start, then Baum-Welch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.emissions.statistics import SufficientStatistics
from ..messages import counted, listed
from ..types import BACKGROUND, Example
from .adaptation import handicaps_after
from .config import DEFAULT_TRAINING, TrainingConfig
from .diagnostics import confusable_pairs, mirror_pairs
from .exemplars import Exemplars, pooled
from .fitting import Utterance, expected_statistics, flat_start, force_align
from .handedness import MirrorPosterior, hand_dominance
from .model import Model, TrainingPrior, clip_digest
from .observations import any_raised, embedded_clips, mirrored, timed_rows
from .pretrained import rescoring_weights, shipped_encoder, shipped_prior
from .sign_models import SignModels
from .variants import demonstrate

_MOST_PAIRS_NAMED = 5
_ENOUGH_CLIPS = 1000


class Training(NamedTuple):
    model: Model
    notes: list[str]
    """Lines for the user."""


class TrainingData(NamedTuple):
    vocabulary: SignModels
    """With an untrained chain for each new sign and garbage model."""
    utterances: list[Utterance]
    sources: list[int]
    """The number of the example that each utterance came from."""
    notes: list[str]
    """On what was left out."""


def train_model(
    examples: Sequence[Example],
    *,
    base: Model | None = None,
    prior: TrainingPrior | Literal["shipped"] | None = "shipped",
    encoder: bool = True,
    config: TrainingConfig = DEFAULT_TRAINING,
    progress: Callable[[float], None] | None = None,
) -> Training:
    """Train a model, or add to a copy of `base`, which brings its own prior, encoder and `ModelConfig`.

    Clips that `base` already has are skipped. Copies of a clip within `examples` each count.
    """
    report = progress or (lambda _: None)
    base = base or untrained_model(prior, encoder, config)
    examples, notes = _new_examples(examples, base)
    earlier, utterances, sources, left_out = training_data(examples, base.vocabulary, config)
    notes += left_out
    if not utterances:
        return Training(base, notes)
    report(0.15)

    mirror = MirrorPosterior.expecting(base.left_handed, config.mirror, certain=any(earlier.one_way))
    dominance = sum(hand_dominance(it.rows) for it in utterances)
    left_handed = mirror.updated(mirror.log_likelihood_ratio(dominance=dominance)).log_odds > 0
    if left_handed:
        utterances = [it._replace(rows=mirrored(it.rows), mirrored=True) for it in utterances]
    utterances = _all_right_handed(earlier, utterances, config)
    report(0.25)
    rows = embedded_clips([it.rows for it in utterances], earlier.encoder)
    utterances = [it._replace(rows=own) for it, own in zip(utterances, rows, strict=True)]
    report(0.6)
    aligner = flat_start(earlier, utterances, config)
    digests = [clip_digest(example.recording) for example in examples]
    # A sentence may come again for one sign that was removed or corrected. Its other signs don't count twice.
    cut = [
        (clip, examples[source].recording)
        for utterance, source in zip(utterances, sources, strict=True)
        for clip in force_align(aligner, utterance)
        if earlier.names[clip.chains[0]] not in base.clips.get(digests[source], ())
    ]
    clips, recordings = [clip for clip, _ in cut], [recording for _, recording in cut]
    learned = dict(base.clips)
    for source in sources:
        learned[digests[source]] = learned.get(digests[source], frozenset()).union(examples[source].signs)
    report(0.8)

    vocabulary = with_clips(earlier, clips, expected_statistics(aligner, clips, config), config)
    images = mirror_pairs(vocabulary, config)
    one_way = vocabulary.one_way | np.isin(vocabulary.names, images)
    confusable = confusable_pairs(vocabulary, sorted({clip.chains[0] for clip in clips}), config)
    images = [pair for pair in images if not all(earlier.one_way[earlier.chain_of_sign[it]] for it in pair)]
    demonstrations = demonstrate(earlier, clips, recordings, config.variants)
    model = replace(
        base,
        vocabulary=replace(vocabulary, one_way=one_way, demonstrations=demonstrations),
        left_handed=left_handed,
        sentences=base.sentences + tuple(examples[n].signs for n in sources if len(examples[n].signs) > 1),
        clips=learned,
    )
    report(1.0)
    return Training(model, notes + _notes_on_pairs(images, confusable))


def untrained_model(
    prior: TrainingPrior | Literal["shipped"] | None, encoder: bool, config: TrainingConfig
) -> Model:
    """A model of no signs. With `encoder` false, nothing in it comes from the encoder's training data."""
    prior = shipped_prior() if isinstance(prior, str) else prior
    network, credit = shipped_encoder() if encoder else (None, "")
    settings = config.model if encoder else config.model_without_encoder
    vocabulary = SignModels.empty(prior and prior.moments, settings, network)
    return Model(
        vocabulary, rescoring_weights(encoder), credit=f"{credit} {prior.credit if prior else ''}".strip()
    )


def _new_examples(examples: Sequence[Example], base: Model) -> tuple[list[Example], list[str]]:
    """The examples that `base` has not yet learned under their labels, and notes on those that it has."""
    new, repeats, relabelled = [], [], []
    for number, example in enumerate(examples, 1):
        # Inside a sentence, the background is only what lies between its signs.
        signs = tuple(sign for sign in example.signs if sign != BACKGROUND) or (BACKGROUND,)
        name, known = example.name or f"Example {number}", base.learned_from(example.recording)
        if known.issuperset(signs):
            repeats.append(name)
            continue
        new.append(example._replace(signs=signs, name=name))
        if others := sorted(known.difference(signs)):
            relabelled.append(f"{name} (as {' and '.join(map(repr, others))})")
    notes = []
    if repeats:
        notes.append(
            f"Skipped {counted(len(repeats), 'clip')} that the model already has: {listed(repeats, 3)}"
        )
    if relabelled:
        notes.append(
            f"The model already has {counted(len(relabelled), 'clip')} under another label, and now has both "
            f"labels: {listed(relabelled, 3)}. If the old label is wrong, train again without that model."
        )
    return new, notes


def _notes_on_pairs(images: list[tuple[str, str]], confusable: list[tuple[str, str]]) -> list[str]:
    notes = [
        f"'{one}' and '{other}' mirror each other, so they are never read in the mirror unasked. "
        "To make them with the other hand, a signer needs --hand."
        for one, other in images[:1]
    ]
    named = ", ".join(f"'{one}' and '{other}'" for one, other in confusable[:_MOST_PAIRS_NAMED])
    more = f" ({len(confusable)} pairs in all)" if len(confusable) > _MOST_PAIRS_NAMED else ""
    return [*notes, f"These look very alike and may be confused: {named}{more}."] if confusable else notes


def training_data(examples: Sequence[Example], start: SignModels, config: TrainingConfig) -> TrainingData:
    """Turn the examples that show a raised hand into utterances, for adding to `start`."""
    usable, background, notes = [], [], []
    for number, example in enumerate(examples):
        times, rows = timed_rows(example.recording)
        shown = np.flatnonzero(any_raised(rows))
        if example.signs == (BACKGROUND,):
            pieces = np.array_split(shown, max(round(len(shown) / config.garbage_steps), 1))
            background += [(number, rows[it], times[it]) for it in pieces if len(it) >= config.min_steps]
        elif len(shown) >= config.min_steps * len(example.signs):
            steps = slice(shown[0], shown[-1] + 1) if len(example.signs) == 1 else shown
            usable.append((number, rows[steps], times[steps]))
        else:
            cause = (
                "no hand was raised for long enough" if example.recording.shows_hand else "no hand was seen"
            )
            notes.append(f"{example.name}: left out, because {cause}.")

    durations: dict[str, list[float]] = {}
    for number, rows, _ in usable:
        for sign in examples[number].signs:
            durations.setdefault(sign, []).append(len(rows) / len(examples[number].signs))
    labelled = {sign for example in examples for sign in example.signs}
    for sign in sorted(labelled - {*durations, *start.names, BACKGROUND}):
        notes.append(f"'{sign}' is not in the model, because none of its clips shows a raised hand.")
    if not durations and not start.names:
        raise SigntrellisError(
            "No clip of a sign shows a raised hand. Film the hands in view, in good light."
        )

    new = sorted(durations.keys() - set(start.names))
    chosen = np.linspace(0, len(background) - 1, min(len(background), config.max_garbage_models)).astype(int)
    garbage = [background[index] for index in chosen]
    usual = [*(float(np.median(durations[sign])) for sign in new), *(len(rows) for _, rows, _ in garbage)]
    vocabulary = start.extended([*new, *[BACKGROUND] * len(garbage)], usual)
    utterances = [
        Utterance(rows, tuple(vocabulary.chain_of_sign[sign] for sign in examples[n].signs), times)
        for n, rows, times in usable
    ]
    utterances += [
        Utterance(rows, (n,), times)
        for n, (_, rows, times) in enumerate(garbage, len(start.names) + len(new))
    ]
    return TrainingData(vocabulary, utterances, [number for number, *_ in usable + garbage], notes)


def with_clips(
    earlier: SignModels, clips: Sequence[Utterance], statistics: SufficientStatistics, config: TrainingConfig
) -> SignModels:
    """`earlier` with these clips of one sign each, and their statistics, added."""
    chains = np.array([clip.chains[0] for clip in clips], int)
    vectors = np.array([pooled(statistics.layout.embeddings(clip.rows))[0] for clip in clips])
    return replace(
        earlier,
        examples=earlier.examples + np.bincount(chains, minlength=len(earlier.names)),
        statistics=earlier.statistics + statistics,
        exemplars=earlier.exemplars.extended(vectors, chains),
        handicaps=handicaps_after(earlier, Exemplars(vectors, chains), config),
    )


def _all_right_handed(
    earlier: SignModels, utterances: list[Utterance], config: TrainingConfig
) -> list[Utterance]:
    """Mirror the clips of a left-handed minority. A clip led by the left hand is compared with the others."""
    prior = MirrorPosterior.expecting(False, config.mirror)
    suspect = [len(it.chains) == 1 and hand_dominance(it.rows) < -config.min_dominance for it in utterances]
    trusted = [it for it, doubted in zip(utterances, suspect, strict=True) if not doubted]
    trained = {index for it in trusted for index in it.chains} | set(
        np.flatnonzero(earlier.examples).tolist()
    )
    suspect = [doubted and it.chains[0] in trained for it, doubted in zip(utterances, suspect, strict=True)]
    if not any(suspect):
        return utterances
    # Of the other signs, a sample is enough to estimate the covariance.
    needed = {it.chains[0] for it, doubted in zip(utterances, suspect, strict=True) if doubted}
    trusted = [it for n, it in enumerate(trusted) if n < _ENOUGH_CLIPS or not needed.isdisjoint(it.chains)]
    vocabulary = flat_start(earlier, trusted, config, iterations=0) if trusted else earlier

    def likelier(clip: Utterance) -> Utterance:
        rows, chains = prior.hypotheses(clip.rows), np.array(clip.chains)
        frames = vocabulary.log_likelihoods(rows, vocabulary.columns(chains))
        plain, image = vocabulary.fits(frames - frames[..., -1:], chains)[:, 0]
        # Its dominance is what selected the clip, so only the fit counts here.
        posterior = prior.updated(
            prior.log_likelihood_ratio((image - plain) / vocabulary.config.stream_weight)
        )
        return clip._replace(rows=rows[:, 1], mirrored=not clip.mirrored) if posterior.log_odds > 0 else clip

    return [likelier(it) if doubted else it for it, doubted in zip(utterances, suspect, strict=True)]
