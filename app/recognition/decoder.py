"""Finding the signs in a stream, as its frames arrive."""

from collections import deque
from itertools import islice

import numpy as np

from ...features.hand_features import extract_features
from ...features.normalise import RATE, SLACK, Normaliser
from ...features.recording import Landmarks, Recording
from ...hmm.network import FILLER, Segment, WordSegmenter
from ...hmm.online import OnlineViterbi, Path
from ..types import Belief, Detection, Hand
from .belief import BeliefFilter
from .classify import checked_sensitivity, mirror_odds, rescore
from .decoding_graph import score_ways, stream_columns, stream_network
from .grammars import Grammar
from .model import Model
from .observations import any_raised, speeds, trimmed

BEAM, GRAMMAR_BEAM = 200.0, 600.0
# In steps. A sign is reported this long after the best path left it, with the hands down or still up.
WAIT_AT_REST, WAIT_RAISED = 3, 20
# A grammar may change its mind about earlier words, so it waits for a real pause.
GRAMMAR_WAIT = int(1.5 * RATE)
# After this long at rest the decoder starts afresh, and does nothing until a hand is raised.
IDLE, GRAMMAR_IDLE = int(RATE), int(6 * RATE)
BLOCK = 128
# A pose held this long is reported without waiting for its end.
HOLD, STILL_SPEED = int(1.5 * RATE), 0.03
MAX_LAG, MEMORY = int(20 * RATE), int(40 * RATE)
FEWEST_STEPS = 3
SCRAP_SHARE, SCRAP_POWER = 0.7, 3
# Under a grammar a doubtful sign still fills its place: only what is hardly a sign at all is dropped.
GRAMMAR_DOUBT = 0.02
# In log odds: how firm the belief about the signer's hand may become, and how far one sign may move it.
FIRMEST_WAY, LARGEST_WAY_STEP = 6.0, 3.0


class Decoder:
    """Push frames in; each sign comes out once, as soon as Viterbi has settled it."""

    def __init__(
        self, model: Model, *, grammar: Grammar | None = None, hand: Hand = "auto", sensitivity: float = 0.5
    ) -> None:
        self.model, self._has_grammar = model, grammar is not None
        self._sensitivity, self._odds = checked_sensitivity(sensitivity), mirror_odds(model, hand)
        self._network = stream_network(model, grammar)
        self._viterbi = OnlineViterbi(
            self._network.topology, beam=GRAMMAR_BEAM if grammar else BEAM, max_lag=MAX_LAG
        )
        self._segmenter = WordSegmenter(self._network)
        self._filter = BeliefFilter(model)
        self._normaliser = Normaliser()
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
        return self._push(*(np.asarray(values)[None] for values in landmarks))

    def finish(self) -> list[Detection]:
        """End the stream, and report what was still unsettled. The decoder is then ready for another."""
        found = self._restart()
        self._normaliser, self._filter = Normaliser(), BeliefFilter(self.model)
        self._steps.clear()
        return found

    def transcribe(self, recording: Recording) -> list[Detection]:
        """Push a whole recording. A held pose, which is reported before it ends, gets its true end."""
        ends = self._completed = {}
        found = []
        for block in (slice(first, first + BLOCK) for first in range(0, len(recording), BLOCK)):
            found += self._push(recording.time[block], recording.hands[block], recording.face[block])
        found += self.finish()
        self._completed = None
        return [detection._replace(end=ends.get(detection, detection.end)) for detection in found]

    def _push(self, time: np.ndarray, hands: np.ndarray, face: np.ndarray) -> list[Detection]:
        tracks = self._normaliser.push(time, hands, face)
        rows, found = extract_features(tracks), []
        shown = any_raised(rows)
        if shown.any() or (len(rows) and self._n_steps):
            ways, still = score_ways(self.model, rows, self._odds), speeds(rows).max(axis=1) < STILL_SPEED
            arrivals = time[np.searchsorted(time, tracks.time - SLACK).clip(max=len(time) - 1)].tolist()
            for step, moment in enumerate(tracks.time.tolist()):
                self._now = arrivals[step]
                self._resting = 0 if shown[step] else self._resting + 1
                self._still = self._still + 1 if shown[step] and still[step] else 0
                if self._resting > (GRAMMAR_IDLE if self._has_grammar else IDLE):
                    found += self._restart()
                elif shown[step] or self._n_steps:
                    found += self._step(moment, rows[step], ways[step])
        self._now = float(time[-1])
        return found

    def _step(self, time: float, row: np.ndarray, ways: np.ndarray) -> list[Detection]:
        if not self._n_steps:
            # Every stream is taken to begin at rest.
            self._steps.append((time, np.full_like(row, np.nan)))
            self._n_steps += 1
            self._take(self._viterbi.push(stream_columns(np.full_like(ways, -np.inf), 0.0, resting=True)))
        self._steps.append((time, row))
        self._n_steps += 1
        columns = stream_columns(ways, self._odds, self._resting > 0)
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
        if not self._n_steps:
            return []
        found = self._take(self._viterbi.finish()) + self._close(self._segmenter.finish())
        self._n_steps, self._judged = 0, None
        return found

    def _close(self, segments: list[Segment]) -> list[Detection]:
        found = []
        for segment in segments:
            if self._open is None:
                found += filter(None, [self._decide(segment)])
            elif self._completed is not None and (times := self._stretch(segment)[0]):
                self._completed[self._open] = times[-1]
            self._open = None
        return found

    def _stretch(self, segment: Segment) -> tuple[list[float], np.ndarray]:
        """The times and rows from the segment's first raised hand to its last, if still remembered."""
        oldest = self._n_steps - len(self._steps)
        steps = list(islice(self._steps, max(segment.first - oldest, 0), max(segment.last + 1 - oldest, 0)))
        rows = np.array([row for _, row in steps]).reshape(-1, len(self._steps[0][1]))
        shown = np.flatnonzero(any_raised(rows))
        return [steps[index][0] for index in shown], trimmed(rows)

    def _scrap_doubt(self, sign: str, steps: int) -> float:
        """A stretch far shorter than the sign usually takes is more likely a scrap of some other movement."""
        vocabulary = self.model.vocabulary
        usual = min(vocabulary.durations[vocabulary.states(self.model.chain(sign))].sum(), RATE)
        return float(max(SCRAP_SHARE * usual / steps, 1.0) ** SCRAP_POWER)

    def _decide(self, segment: Segment) -> Detection | None:
        if segment == self._judged:
            return None
        self._judged, (times, rows) = segment, self._stretch(segment)
        if len(times) < FEWEST_STEPS:
            return None
        verdict = rescore(self.model, rows, self._odds, including=segment.word)
        verdict = verdict.doubting(self._scrap_doubt(segment.word, len(rows)))
        sign, probability = verdict.ranked()[0]
        accepted = verdict.passes(self._sensitivity)
        if self._has_grammar:
            sign, probability = segment.word, verdict.probabilities[segment.word]
            accepted = verdict.doubting(GRAMMAR_DOUBT).passes(self._sensitivity)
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
