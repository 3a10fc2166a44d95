"""Continuous recognition: finding the signs in a stream, as its frames arrive."""

from collections import deque
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ...features.hand_features import extract_features
from ...features.normalise import RATE, SLACK, Normaliser
from ...features.recording import Landmarks, Recording
from ...hmm.network import FILLER, Network, Segment, WordSegmenter
from ...hmm.online import ForwardFilter, OnlineViterbi, Path
from ..types import Belief, Candidate, Detection, Hand
from .config import DEFAULT_DECODING, DecoderConfig, check_settings
from .decoding_graph import score_hypotheses, stream_columns, stream_network
from .endpointing import Endpointer
from .grammars import Grammar
from .handedness import mirror_prior
from .model import Model
from .observations import any_raised, speeds, trimmed
from .rescoring import rescore

_BLOCK = 128  # frames of a recording that are scored at once
_LEADING = 5  # signs in a belief


class BeliefFilter:
    """The forward filter's view of the sign being made. It runs only when asked, so unwatched it is free."""

    def __init__(self, model: Model, config: DecoderConfig) -> None:
        self._model, self._config = model, config
        self._waiting: deque[np.ndarray] = deque(maxlen=int(4 * RATE))
        self._belief = Belief([], 0.0, 1)

    @cached_property
    def _filter(self) -> tuple[Network, ForwardFilter]:
        network = stream_network(self._model, None, self._config)
        topology = network.topology
        # The costs of entering and leaving a sign were set for unscaled steps, so they are scaled too.
        crossing = np.maximum(topology.sources, topology.targets) >= topology.n_states
        log_weights = topology.log_weights * np.where(crossing, 2 * self._config.belief_scale, 1)
        return network, ForwardFilter(topology.replace(log_weights=log_weights))

    def push(self, columns: np.ndarray) -> None:
        self._waiting.append(columns)

    def belief(self) -> Belief:
        if self._waiting:
            network, forward = self._filter
            *_, states = (forward.push(self._config.belief_scale * columns) for columns in self._waiting)
            self._waiting.clear()
            signs = np.bincount(network.word_of_state - FILLER, states)[1:]
            leading = np.argsort(-signs)[:_LEADING].tolist()
            own = states[network.word_of_state == leading[0]]
            place = float(own @ np.arange(len(own)) / max(own.sum(), 1e-300))
            candidates = [Candidate(network.words[word], float(signs[word])) for word in leading]
            self._belief = Belief(candidates, place, len(own))
        return self._belief


class Decoder:
    """Push frames in; each sign comes out once, as soon as Viterbi has settled it."""

    def __init__(
        self,
        model: Model,
        *,
        grammar: Grammar | None = None,
        hand: Hand = "auto",
        sensitivity: float = 0.5,
        config: DecoderConfig = DEFAULT_DECODING,
    ) -> None:
        check_settings(hand, sensitivity)
        self.model, self._has_grammar = model, grammar is not None
        self._sensitivity, self._config = sensitivity, config
        self.mirror = mirror_prior(model, hand, config.mirror)
        """Follows the signer's hand from sign to sign."""
        self._network = stream_network(model, grammar, config)
        beam = config.grammar_beam if grammar else config.beam
        self._viterbi = OnlineViterbi(self._network.topology, beam=beam, max_lag=config.max_lag)
        self._endpointer = Endpointer(config, self._has_grammar)
        self._segmenter = WordSegmenter(self._network)
        self._filter = BeliefFilter(model, config)
        self._normaliser = Normaliser()
        self._steps: deque[tuple[float, np.ndarray]] = deque(maxlen=2 * config.max_lag)
        self._n_steps = 0
        self._now = 0.0
        self._decided: Segment | None = None
        self._open: Detection | None = None
        """Reported, though the settled path has not yet left it."""
        self._completed: dict[Detection, float] | None = None
        self.rejected: Detection | None = None
        """The last segment that was rejected, under the sign it looked most like."""

    @property
    def belief(self) -> Belief:
        return self._filter.belief()

    def push(self, landmarks: Landmarks) -> list[Detection]:
        """Take one frame, and return the signs that it settles."""
        return self._push(*(np.asarray(values)[None] for values in landmarks))

    def finish(self) -> list[Detection]:
        """End the stream, and report what was still unsettled. The decoder is then ready for another."""
        found = self._restart()
        self._normaliser, self._filter = Normaliser(), BeliefFilter(self.model, self._config)
        self._steps.clear()
        return found

    def transcribe(self, recording: Recording) -> list[Detection]:
        """Push a whole recording. A held pose, which is reported before it ends, gets its true end."""
        ends = self._completed = {}
        found = []
        for block in (slice(first, first + _BLOCK) for first in range(0, len(recording), _BLOCK)):
            found += self._push(recording.time[block], recording.hands[block], recording.face[block])
        found += self.finish()
        self._completed = None
        return [detection._replace(end=ends.get(detection, detection.end)) for detection in found]

    def _push(self, time: np.ndarray, hands: np.ndarray, face: np.ndarray) -> list[Detection]:
        tracks = self._normaliser.push(time, hands, face)
        rows, found = extract_features(tracks), []
        shown = any_raised(rows)
        if shown.any() or (len(rows) and self._n_steps):
            scores, fastest = score_hypotheses(self.model, rows, self.mirror), speeds(rows).max(axis=1)
            arrivals = time[np.searchsorted(time, tracks.time - SLACK).clip(max=len(time) - 1)].tolist()
            for step, moment in enumerate(tracks.time.tolist()):
                self._now = arrivals[step]
                self._endpointer.push(shown[step], fastest[step])
                if self._endpointer.idle:
                    found += self._restart()
                elif shown[step] or self._n_steps:
                    found += self._step(moment, rows[step], scores[step])
        self._now = float(time[-1])
        return found

    def _step(self, time: float, row: np.ndarray, scores: np.ndarray) -> list[Detection]:
        if not self._n_steps:
            # Every stream is taken to begin at rest.
            self._steps.append((time, np.full_like(row, np.nan)))
            self._n_steps += 1
            at_rest = stream_columns(np.full_like(scores, -np.inf), self.mirror, True, self._config)
            self._take(self._viterbi.push(at_rest))
        self._steps.append((time, row))
        self._n_steps += 1
        columns = stream_columns(scores, self.mirror, self._endpointer.resting > 0, self._config)
        self._filter.push(columns)
        found = self._take(self._viterbi.push(columns))
        if not self._has_grammar:
            found += self._report_early()
        elif self._endpointer.resting == self._config.grammar_wait:
            found += self._take(self._viterbi.settle(self._n_steps))
        return found

    def _report_early(self) -> list[Detection]:
        """Decide on the best path's latest sign, if the endpointer says that it is final."""
        path, current = self._viterbi.unsettled(), self._segmenter.current
        in_word = np.r_[current is not None, self._network.word_of_state[path.states] != FILLER]
        sign_ends = path.start + np.flatnonzero(path.entered & in_word[:-1])
        if (end := self._endpointer.final_before(self._n_steps, sign_ends, in_word[-1])) is None:
            return []
        found, current = self._take(self._viterbi.settle(end)), self._segmenter.current
        if current and current.last == end - 1 and self._open is None and (early := self._decide(current)):
            self._open = early
            found.append(early)
        return found

    def _take(self, piece: Path) -> list[Detection]:
        return self._close(self._segmenter.push(piece)) if len(piece.states) else []

    def _restart(self) -> list[Detection]:
        if not self._n_steps:
            return []
        found = self._take(self._viterbi.finish()) + self._close(self._segmenter.finish())
        self._n_steps, self._decided = 0, None
        return found

    def _close(self, segments: list[Segment]) -> list[Detection]:
        found = []
        for segment in segments:
            if self._open is None:
                found += filter(None, [self._decide(segment)])
            elif self._completed is not None and (times := self._raised_steps(segment)[0]):
                self._completed[self._open] = times[-1]
            self._open = None
        return found

    def _raised_steps(self, segment: Segment) -> tuple[list[float], np.ndarray]:
        """The times and rows from the segment's first raised hand to its last, if still remembered."""
        oldest = self._n_steps - len(self._steps)
        steps = list(islice(self._steps, max(segment.first - oldest, 0), max(segment.last + 1 - oldest, 0)))
        rows = np.array([row for _, row in steps]).reshape(-1, len(self._steps[0][1]))
        shown = np.flatnonzero(any_raised(rows))
        return [steps[index][0] for index in shown], trimmed(rows)

    def _duration_penalty(self, sign: str, steps: int) -> float:
        """The factor on "no sign": a segment far shorter than the sign is likely part of another movement."""
        vocabulary, config = self.model.vocabulary, self._config
        usual = min(vocabulary.durations[vocabulary.states(self.model.chain(sign))].sum(), RATE)
        return float(max(config.duration_share * usual / steps, 1.0) ** config.duration_exponent)

    def _decide(self, segment: Segment) -> Detection | None:
        """Rescore a segment, once, and accept or reject it."""
        if segment == self._decided:
            return None
        self._decided, (times, rows) = segment, self._raised_steps(segment)
        if len(times) < self._config.min_steps:
            return None
        posterior = rescore(self.model, rows, self.mirror, including=segment.word)
        posterior = posterior.with_no_sign_scaled(self._duration_penalty(segment.word, len(rows)))
        sign, probability = posterior.ranked()[0]
        if self._has_grammar:
            sign, probability = segment.word, posterior.probabilities[segment.word]
            posterior = posterior.with_no_sign_scaled(self._config.grammar_no_sign)
        detection = Detection(sign, times[0], times[-1], probability, self._now)
        if not posterior.accepts(self._sensitivity):
            self.rejected = detection
            return None
        self.mirror = self.mirror.updated(probability * posterior.mirror_evidence).carried_over()
        return detection


def transcribe_recording(model: Model, recording: Recording, **options: Any) -> list[Detection]:
    """All the signs in a recording. The options are those of `Decoder`."""
    return Decoder(model, **options).transcribe(recording)
