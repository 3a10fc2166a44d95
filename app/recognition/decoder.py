"""Continuous recognition: finding the signs in a stream, as its frames arrive."""

from collections import deque
from collections.abc import Sequence
from copy import copy
from itertools import islice
from typing import Any

import numpy as np

from ...features.hand_features import extract_features
from ...features.normalise import RATE, SLACK, Normaliser
from ...features.recording import Landmarks, Recording
from ...hmm.network import FILLER, Segment, WordSegmenter
from ...hmm.online import OnlineViterbi, Path
from ..types import Belief, Candidate, Detection, Hand
from .belief import BeliefFilter
from .config import DEFAULT_DECODING, DecoderConfig, check_settings
from .decoding_graph import score_hypotheses, stream_columns, stream_network
from .endpointing import Endpointer
from .grammars import Grammar, GrammarContext
from .handedness import mirror_prior
from .model import Model
from .observations import any_raised, embedded, speeds, trimmed
from .rescoring import SegmentPosterior, is_accepted, rescore

_BLOCK = 128  # frames of a recording that are scored at once
_BELIEF_STEPS = 60  # the most that are rescored for a belief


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
        self.model, self._sensitivity, self._config = model, sensitivity, config
        self._grammar = grammar and GrammarContext(grammar, config.out_of_grammar)
        self.mirror = mirror_prior(model, hand, config.mirror)
        """Follows the signer's hand from sign to sign."""
        self._network = stream_network(model, grammar, config)
        beam = config.grammar_beam if grammar else config.beam
        self._viterbi = OnlineViterbi(self._network.topology, beam=beam, max_lag=config.max_lag)
        self._endpointer = Endpointer(config, grammar is not None)
        self._segmenter = WordSegmenter(self._network)
        self._filter = BeliefFilter(model, config)
        self._normaliser, self._encoder_history = Normaliser(), {}
        self._handless: list[tuple[float, list[float]]] | None = None
        """While nothing is decoded and no hand is seen, the times and faces that wait for the normaliser."""
        self._belief: Belief | None = None
        self._steps: deque[tuple[float, np.ndarray]] = deque(maxlen=2 * config.max_lag)
        self._unexplained: deque[float] = deque(maxlen=2 * config.max_lag)
        """The times of the steps with a raised hand since the last reported sign."""
        self._last_sign, self._last_sign_end = "", -np.inf
        self._so_far: tuple[tuple, dict[str, float]] = (), {}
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
        """The forward filter's belief. No sign is given more than rescoring would give it if it ended now."""
        if self._belief is None:
            belief, limit = self._filter.belief(), self._config.undecided_belief
            doubted = [it.sign for it in belief.leading if it.probability > limit]
            limits = self._probabilities_so_far(doubted[0]) if doubted else {}
            leading = [Candidate(sign, min(p, max(limits.get(sign, 0), limit))) for sign, p in belief.leading]
            self._belief = belief._replace(leading=leading)
        return self._belief

    def _probabilities_so_far(self, sign: str) -> dict[str, float]:
        if self._open:
            return {self._open.sign: self._open.confidence}
        segmenter = copy(self._segmenter)
        segments = segmenter.push(self._viterbi.unsettled()) + segmenter.finish() if self._n_steps else []
        if not segments:
            return {}
        times, rows = self._raised_steps(segments[-1])
        if len(times) < self._config.min_steps:
            return {}
        # Rescoring costs several times as much as the rest of a step.
        question = sign, times[0], len(times) // self._config.belief_interval
        if question != self._so_far[0]:
            self._so_far = question, self.rescore(times, rows[-_BELIEF_STEPS:], sign).probabilities
        return self._so_far[1]

    def push(self, landmarks: Landmarks) -> list[Detection]:
        """Take one frame, and return the signs that it settles."""
        shows_hand = landmarks.shows_hand
        if self._handless is not None and not shows_hand and len(self._handless) < _BLOCK:
            self._handless.append((landmarks.time, np.asarray(landmarks.face).tolist()))
            return []
        self._catch_up()
        found = self._push(*(np.asarray(values)[None] for values in landmarks))
        self._handless = None if shows_hand or self._n_steps else []
        return found

    def _catch_up(self) -> None:
        """The frames that waited can hold no sign, but their faces say where the signer is."""
        if self._handless:
            times, faces = map(np.array, zip(*self._handless, strict=True))
            self._push(times, np.full((len(times), 2, 21, 3), np.nan), faces)
        self._handless = None

    def finish(self) -> list[Detection]:
        """End the stream, and report what was still unsettled. The decoder is then ready for another."""
        self._catch_up()
        found = self._restart()
        self._normaliser, self._filter = Normaliser(), BeliefFilter(self.model, self._config)
        self._steps.clear()
        self._unexplained.clear()
        self._last_sign_end = -np.inf
        self._encoder_history.clear()
        self._belief, self._so_far = None, ((), {})
        return found

    def transcribe(self, recording: Recording) -> list[Detection]:
        """Push a whole recording. A held pose, which is reported before it ends, gets its true end."""
        self._catch_up()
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
            fastest, encoder = speeds(rows).max(axis=1), self.model.vocabulary.encoder
            rows = embedded(self.mirror.hypotheses(rows), encoder, self._encoder_history)
            scores = score_hypotheses(self.model, rows)
            arrivals = time.take(time.searchsorted(tracks.time - SLACK), mode="clip").tolist()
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
        if not self._endpointer.resting:
            self._unexplained.append(time)
        columns = stream_columns(scores, self.mirror, self._endpointer.resting > 0, self._config)
        self._filter.push(columns)
        self._belief = None
        found = self._take(self._viterbi.push(columns))
        if not self._grammar:
            found += self._report_early()
        elif self._endpointer.resting == self._config.grammar_wait:
            found += self._take(self._viterbi.settle(self._n_steps))
        return found

    def _report_early(self) -> list[Detection]:
        """Decide on the best path's latest sign, if the endpointer says that it is final."""
        path, current = self._viterbi.unsettled(), self._segmenter.current
        words = self._network.word_of_state[path.states]
        in_word = np.concatenate([[current is not None], words != FILLER])
        sign_ends = path.start + (path.entered & in_word[:-1]).nonzero()[0]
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
        found = self._close(self._segmenter.push(self._viterbi.finish()) + self._segmenter.finish())
        self._n_steps, self._decided = 0, None
        if self._grammar:
            self._grammar.restart()
        return found

    def _close(self, segments: list[Segment]) -> list[Detection]:
        found, words = [], [it.word for it in (*segments, self._segmenter.current) if it]
        for number, segment in enumerate(segments, 1):
            if self._open is None:
                found += filter(None, [self._decide(segment, words[number:])])
            elif times := self._raised_steps(segment)[0]:
                self._explain(times[-1])
                if self._completed is not None:
                    self._completed[self._open] = times[-1]
            self._open = None
            if self._grammar:
                self._grammar.advance(segment.word)
        return found

    def _explain(self, until: float) -> None:
        self._last_sign_end = until
        while self._unexplained and self._unexplained[0] <= until:
            self._unexplained.popleft()

    def _raised_steps(self, segment: Segment) -> tuple[list[float], np.ndarray]:
        """The times and rows from the segment's first raised hand to its last, if still remembered."""
        oldest = self._n_steps - len(self._steps)
        steps = list(islice(self._steps, max(segment.first - oldest, 0), max(segment.last + 1 - oldest, 0)))
        rows = np.array([row for _, row in steps]).reshape(-1, *self._steps[0][1].shape)
        shown = np.flatnonzero(any_raised(rows))
        return [steps[index][0] for index in shown], trimmed(rows)

    def _decide(self, segment: Segment, following: Sequence[str] = ()) -> Detection | None:
        """Rescore a segment, once, and accept or reject it. `following` are the words known to come next."""
        if segment == self._decided:
            return None
        self._decided, (times, rows) = segment, self._raised_steps(segment)
        if len(times) < self._config.min_steps:
            return None
        posterior = self.rescore(times, rows, segment.word)
        best = (
            self._grammar.best(posterior.probabilities, following) if self._grammar else posterior.ranked()[0]
        )
        detection = Detection(best.sign, times[0], times[-1], best.probability, self._now)
        if not is_accepted(best, self._sensitivity):
            self.rejected = detection
            return None
        self._last_sign = best.sign
        self._explain(times[-1])
        self.mirror = self.mirror.updated(best.probability * posterior.mirror_evidence).carried_over()
        return detection

    def rescore(self, times: list[float], rows: np.ndarray, word: str) -> SegmentPosterior:
        """The posterior of a segment that Viterbi took for `word`. Calibration listens in on this."""
        earlier = np.array([time for time in self._unexplained if time < times[0]])
        memory = self._config.fidget_memory
        fidgeting = np.exp((earlier - times[0]) / memory).sum() / (memory * RATE)
        fidgeting -= self._config.signing_bonus * np.exp(min(self._last_sign_end - times[0], 0) / memory)
        after = self._last_sign if 0 < times[0] - self._last_sign_end <= self._config.return_gap else None
        return rescore(self.model, rows, self.mirror, including=word, after=after, fidgeting=float(fidgeting))


def transcribe_recording(model: Model, recording: Recording, **options: Any) -> list[Detection]:
    """All the signs in a recording. The options are those of `Decoder`."""
    return Decoder(model, **options).transcribe(recording)
