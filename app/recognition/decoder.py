"""Finding the signs in a stream, as its frames arrive."""

from collections import deque
from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...features.description import describe
from ...features.errors import SigntrellisError
from ...features.recording import Landmarks, Recording
from ...features.tracks import RATE, Follower
from ...hmm.errors import ImpossibleSequenceError
from ...hmm.inference import viterbi
from ...hmm.network import FILLER, Segment, WordSegmenter, word_segments
from ...hmm.online import OnlineViterbi, Path
from ...hmm.word_graph import WordGraph
from .belief import BeliefFilter
from .clips import judge, mirror_odds, threshold
from .grammars import Grammar
from .model import Model
from .network import stream_columns, stream_network
from .observations import raised, speeds, trimmed
from .results import Belief, Detection, Hand

BEAM, GRAMMAR_BEAM = 200.0, 600.0
# In steps. A sign is reported this long after the best path left it, with the hands down or still up.
WAIT_AT_REST, WAIT_RAISED = 3, 8
# A grammar may change its mind about earlier words, so it gets longer; after a long rest it starts afresh.
GRAMMAR_WAIT, GRAMMAR_RESTART = int(1.5 * RATE), int(6 * RATE)
# A pose held this long is reported without waiting for its end.
HOLD, STILL_SPEED = int(RATE), 0.03
MAX_LAG, MEMORY = int(20 * RATE), int(40 * RATE)
FEWEST_STEPS = 3
# Under a grammar a doubtful sign still fills its place: only what is hardly a sign at all is dropped.
GRAMMAR_LENIENCE = 0.02
# The belief about the signer's hand never hardens beyond these log odds, and one sign moves it by at most this.
FIRMEST_WAY, LARGEST_WAY_STEP = 6.0, 3.0


class Decoder:
    """Push frames in; each sign comes out once, as soon as Viterbi has settled it."""

    def __init__(
        self, model: Model, *, grammar: Grammar | None = None, hand: Hand = "auto", sensitivity: float = 0.5
    ) -> None:
        self.model, self._has_grammar = model, grammar is not None
        self._needed, self._odds = threshold(sensitivity), mirror_odds(model, hand)
        self._network = stream_network(model, grammar.repeated() if grammar else WordGraph.loop(model.signs))
        self._viterbi = OnlineViterbi(
            self._network.topology, beam=GRAMMAR_BEAM if grammar else BEAM, max_lag=MAX_LAG
        )
        self._segmenter = WordSegmenter(self._network)
        self._filter = BeliefFilter(model)
        self._follower = Follower()
        self._steps: deque[tuple[float, np.ndarray]] = deque(maxlen=MEMORY)
        self._n_steps = self._resting = self._still = 0
        self._now = 0.0
        self._judged: Segment | None = None
        self._open: Detection | None = None
        """Reported, though the settled path has not yet left it."""
        self._completed: dict[Detection, float] | None = None
        self.rejected: Detection | None = None
        """The last stretch that was turned down, under the sign it looked most like."""

    @property
    def belief(self) -> Belief:
        return self._filter.belief()

    def push(self, landmarks: Landmarks) -> list[Detection]:
        time, hands, face = landmarks
        self._now = max(self._now, time) if self._steps else time
        tracks = self._follower.push(np.array([time]), np.asarray(hands)[None], np.asarray(face)[None])
        return [found for step in zip(tracks.time.tolist(), describe(tracks)) for found in self._step(*step)]

    def finish(self) -> list[Detection]:
        """End the stream, and report what was still unsettled. The decoder is then ready for another."""
        found = self._restart()
        self._follower, self._filter = Follower(), BeliefFilter(self.model)
        self._steps.clear()
        return found

    def transcribe(self, recording: Recording) -> list[Detection]:
        """Push a whole recording. A held pose, which is reported before it ends, gets its true end."""
        ends = self._completed = {}
        found = [detection for landmarks in recording for detection in self.push(landmarks)] + self.finish()
        self._completed = None
        return [detection._replace(end=ends.get(detection, detection.end)) for detection in found]

    def _step(self, time: float, row: np.ndarray) -> list[Detection]:
        rows = row[None]
        self._resting = 0 if raised(rows).any() else self._resting + 1
        if self._resting > GRAMMAR_RESTART:
            return self._restart() if self._n_steps else []
        self._still = self._still + 1 if not self._resting and speeds(rows).max() < STILL_SPEED else 0
        self._steps.append((time, row))
        self._n_steps += 1
        (columns,) = stream_columns(self.model, rows, self._odds)
        self._filter.push(columns)
        found = self._take(self._viterbi.push(columns))
        if self._has_grammar:
            return found + (
                self._take(self._viterbi.settle(self._n_steps)) if self._resting == GRAMMAR_WAIT else []
            )
        return found + self._report_early()

    def _report_early(self) -> list[Detection]:
        """Decide on the best path's latest word if the path has left it for long enough, or it is held."""
        path, current = self._viterbi.unsettled(), self._segmenter.current
        in_word = np.r_[current is not None, self._network.word_of_state[path.states] != FILLER]
        left = path.start + np.flatnonzero(path.entered & in_word[:-1])
        left = left[left <= self._n_steps - (WAIT_AT_REST if self._resting else WAIT_RAISED)]
        if len(left):
            end = int(left[-1])
        elif in_word[-1] and self._still and self._still % HOLD == 0:
            end = self._n_steps
        else:
            return []
        found, current = self._take(self._viterbi.settle(end)), self._segmenter.current
        if current and current.last == end - 1 and self._open is None and (early := self._decide(current)):
            self._open = early
            found.append(early)
        return found

    def _take(self, piece: Path) -> list[Detection]:
        return self._close(self._segmenter.push(piece)) if len(piece.states) else []

    def _restart(self) -> list[Detection]:
        found = self._take(self._viterbi.finish()) + self._close(self._segmenter.finish())
        self._n_steps, self._judged = 0, None
        return found

    def _close(self, segments: list[Segment]) -> list[Detection]:
        found = []
        for segment in segments:
            if self._open is None:
                found += filter(None, [self._decide(segment)])
            elif self._completed is not None and len(times := self._stretch(segment)[0]):
                self._completed[self._open] = times[-1]
            self._open = None
        return found

    def _stretch(self, segment: Segment) -> tuple[list[float], np.ndarray]:
        """The segment's times and rows from its first raised hand to its last, as far as they are remembered."""
        oldest = self._n_steps - len(self._steps)
        steps = list(islice(self._steps, max(segment.first - oldest, 0), max(segment.last + 1 - oldest, 0)))
        rows = np.array([row for _, row in steps]).reshape(-1, len(self._steps[0][1]))
        shown = np.flatnonzero(raised(rows).any(axis=1))
        return [steps[index][0] for index in shown], trimmed(rows)

    def _decide(self, segment: Segment) -> Detection | None:
        if segment == self._judged:
            return None
        self._judged, (times, rows) = segment, self._stretch(segment)
        if len(times) < FEWEST_STEPS:
            return None
        verdict = judge(self.model, rows, self._odds, including=segment.word)
        sign, probability = verdict.ranked()[0]
        accepted = probability >= self._needed
        if self._has_grammar:
            sign, probability = segment.word, verdict.probabilities[segment.word]
            accepted = sum(verdict.probabilities.values()) >= GRAMMAR_LENIENCE * self._needed
        detection = Detection(sign, times[0], times[-1], probability, self._now)
        if not accepted:
            self.rejected = detection
            return None
        if np.isfinite(self._odds):
            step = np.clip(verdict.mirror_evidence, -LARGEST_WAY_STEP, LARGEST_WAY_STEP)
            self._odds = float(np.clip(self._odds + probability * step, -FIRMEST_WAY, FIRMEST_WAY))
        return detection


def transcribe_recording(
    model: Model,
    recording: Recording,
    *,
    grammar: Grammar | None = None,
    hand: Hand = "auto",
    sensitivity: float = 0.5,
) -> list[Detection]:
    """All the signs in a recording."""
    return Decoder(model, grammar=grammar, hand=hand, sensitivity=sensitivity).transcribe(recording)


def align_recording(
    model: Model, recording: Recording, signs: Sequence[str], *, hand: Hand = "auto"
) -> list[Detection]:
    """The times of signs that are known to be in the recording, in this order."""
    network, odds = stream_network(model, WordGraph.sequence(signs)), mirror_odds(model, hand)
    tracks = Follower().push(recording.time, recording.hands, recording.face)
    rows = describe(tracks)
    try:
        if raised(rows).any(axis=1).sum() < len(signs):
            raise ImpossibleSequenceError
        path = viterbi(stream_columns(model, rows, odds), network.topology).path
    except ImpossibleSequenceError as error:
        raise SigntrellisError(
            f"Hands are raised too briefly for {len(signs)} signs. Check the transcript."
        ) from error
    found = []
    for sign, first, last in word_segments(network, path):
        own = trimmed(rows[first : last + 1])
        confidence = judge(model, own, odds, including=sign).probabilities[sign] if len(own) else 0.0
        found.append(
            Detection(sign, *tracks.time[[first, last]].tolist(), confidence, float(recording.time[-1]))
        )
    return found
