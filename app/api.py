"""The Python API: train, load, classify, transcribe, and a recogniser to push frames into."""

import time as clock
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from ..features.errors import ArgumentError, SigntrellisError
from ..features.io.media import Frame
from ..features.recording import Landmarks, Recording
from ..features.tracker.subject import Crop, Side, Subject
from ..features.validation import ClockCheck
from .arguments import Data, Source, labelled_clips, path_of, recording_of, warn
from .datasets import training_clips
from .datasets.faults import merged
from .extraction import load_cast
from .recognition.classify import classify_recording
from .recognition.config import check_settings
from .recognition.decoder import Decoder, transcribe_recording
from .recognition.grammars import Grammar, load_grammar
from .recognition.model import Model, TrainingPrior
from .teaching.lookup import open_model
from .types import DEFAULT_STARTER, MOST_CANDIDATES, Belief, Classification, Detection, Hand

if TYPE_CHECKING:
    from ..features.tracker.tracker import Tracker

ModelOrName = Model | str | Path


def load(model: ModelOrName = DEFAULT_STARTER) -> Model:
    """A model file, a folder that `teach` filled, or a starter by name.

    A folder whose takes or base have changed is learned again first.
    """
    return model if isinstance(model, Model) else open_model(path_of(model, "model", "a Model or a name"))


def train(
    data: Data,
    *,
    base: ModelOrName | None = None,
    encoder: bool = True,
    layout: str | None = None,
    tiers: Sequence[str] = (),
    video: str | None = None,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> Model:
    """Learn the signs of whatever the `train` command reads, or of a mapping from each sign to its clips.

    `layout`, `tiers` and `video` are that command's options. Of data with splits, only `train` is learned.
    With `base`, the signs are added to a copy of that model. A clip that can't be read is left out, and is
    named in a warning of the `signtrellis` logger, as is anything else that training has to say.
    With `encoder=False`, a new model is less accurate but owes nothing to WLASL.
    """
    from .recognition.training import train_model

    base = None if base is None else load(base)
    if not isinstance(encoder, bool) or (base and base.vocabulary.encoder and not encoder):
        raise ArgumentError("encoder must be True or False, and a base that has the encoder keeps it.")
    subject = Subject(person, crop, fps, aspect)
    labelled = labelled_clips(data, subject, training_clips, layout=layout, tiers=tiers, video=video)
    training = train_model([example for _, example in labelled], base=base, encoder=encoder)
    for note, _ in merged(training.notes):
        warn(note)
    return training.model


def learn_prior(*corpora: Data, credit: str = "") -> TrainingPrior:
    """A prior for `train --prior`, from one or more corpora of single signs by several signers."""
    from .recognition import prior_training

    if not corpora or not isinstance(credit, str):
        raise ArgumentError("learn_prior takes one or more corpora, and text as the credit.")
    examples = [[it for _, it in labelled_clips(data, Subject(), training_clips)] for data in corpora]
    return prior_training.learn_prior(examples, credit)


def classify(
    clip: Source,
    model: ModelOrName = DEFAULT_STARTER,
    *,
    hand: Hand = "auto",
    sensitivity: float = 0.5,
    top: int = 5,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> Classification:
    """The one sign in a clip, and the `top` likeliest candidates.

    Of several people in a video, `person` chooses the "left" or "right" one; by default, the one who signs.
    `crop` is the (x, y, width, height) in pixels of the only part of the picture to use.
    `fps` and `aspect` (width over height) are for files that don't state them, such as `.npy`.
    """
    check_settings(hand, sensitivity)
    if not isinstance(top, Integral) or not 1 <= top <= MOST_CANDIDATES:
        raise ArgumentError(f"top must be a whole number from 1 to {MOST_CANDIDATES}, not {top!r}")
    model, recording = load(model), recording_of(clip, Subject(person, crop, fps, aspect))
    return classify_recording(model, recording, hand=hand, sensitivity=sensitivity, top=top)


def transcribe(
    clip: Source,
    model: ModelOrName = DEFAULT_STARTER,
    *,
    grammar: str | Path | None = None,
    hand: Hand = "auto",
    sensitivity: float = 0.5,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> list[Detection]:
    """All the signs in a clip, with their times in seconds from its start."""
    check_settings(hand, sensitivity)
    model = load(model)
    rules = _grammar_of(grammar, model)
    recording = recording_of(clip, Subject(person, crop, fps, aspect))
    return transcribe_recording(model, recording, grammar=rules, hand=hand, sensitivity=sensitivity)


def track_people(video: str | Path, *, crop: Crop | None = None) -> dict[str, Recording]:
    """A recording of each person in a video, by their place in the picture: "left", "middle" or "right"."""
    cast = load_cast(path_of(video, "a video", "its name"), Subject(crop=crop))
    return {name: recording.from_start() for name, recording in cast.left_to_right()}


class Recogniser:
    """Recognises signs in one stream. Push frames or landmarks; each push returns the signs it settled.

    With `model=None` it only tracks, until `use` gives it one.
    """

    def __init__(
        self,
        model: ModelOrName | None = DEFAULT_STARTER,
        *,
        grammar: str | Path | None = None,
        hand: Hand = "auto",
        sensitivity: float = 0.5,
        person: Side | None = None,
        crop: Crop | None = None,
    ) -> None:
        check_settings(hand, sensitivity)
        self.subject = Subject(person, crop)
        self._grammar, self._sensitivity = grammar, sensitivity
        self._hand: Hand = hand
        self._tracker: Tracker | None = None
        self._decoder: Decoder | None = None
        self._first_frame_at: float | None = None
        self._frame_times, self._landmark_times = ClockCheck(), ClockCheck()
        self.model: Model | None = None
        self.landmarks: Landmarks | None = None
        """The hands and face that were last tracked or pushed."""
        self.use(model)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def belief(self) -> Belief | None:
        """What is being signed right now, ahead of any report."""
        return self._decoder.belief if self._decoder else None

    @property
    def rejected(self) -> Detection | None:
        """The last stretch that looked like a sign, but not enough to be reported."""
        return self._decoder.rejected if self._decoder else None

    @property
    def company(self) -> str | None:
        """With several people in view and no `person` chosen, a sentence that says who is followed."""
        return self._tracker.company if self._tracker else None

    def push_frame(self, image: np.ndarray, time: float | None = None) -> list[Detection]:
        """Take a BGR picture, as OpenCV gives it. `time` is in seconds; by default, since the first frame.

        Times in milliseconds, frame numbers and a constant raise a `SigntrellisError` within ten frames.
        """
        landmarks = self.track(image, time)
        return self._decoder.push(landmarks) if landmarks and self._decoder else []

    def push_landmarks(self, landmarks: Landmarks) -> list[Detection]:
        """Take one frame of a recording, or of another tracker. Its time is checked as in `push_frame`."""
        if (np.shape(landmarks.hands), np.shape(landmarks.face)) != ((2, 21, 3), (3,)):
            raise SigntrellisError(
                "Landmarks need hands of shape (2, 21, 3) and a face of shape (3,), with NaN for what is not "
                f"seen, not {np.shape(landmarks.hands)} and {np.shape(landmarks.face)}."
            )
        self._landmark_times.push(landmarks.time)
        self.landmarks = landmarks
        return self._decoder.push(landmarks) if self._decoder else []

    def track(self, image: np.ndarray, time: float | None = None) -> Landmarks | None:
        """Find the hands without recognising. None if the frame follows the last too soon to be tracked."""
        tracker = self._load_tracker()
        if time is None:
            self._first_frame_at = self._first_frame_at or clock.monotonic()
            time = clock.monotonic() - self._first_frame_at
        else:
            self._frame_times.push(time)
        landmarks = tracker.push(Frame(time, np.asarray(image)))
        self.landmarks = landmarks or self.landmarks
        return landmarks

    def finish(self) -> list[Detection]:
        """End the stream and return the signs that were still open. Another stream may follow."""
        self._frame_times, self._landmark_times = ClockCheck(), ClockCheck()
        return self._decoder.finish() if self._decoder else []

    def use(self, model: ModelOrName | None) -> list[Detection]:
        """Go on with another model. Returns the signs that were still open under the old one."""
        model = None if model is None else load(model)
        old, self._decoder = self._decoder, None if model is None else self._new_decoder(model)
        self.model = model
        return old.finish() if old else []

    def warm_up(self, *, tracker: bool = True) -> None:
        """Load now what the first pushes would have to wait for."""
        if tracker:
            self._load_tracker()
        if self.model:
            rehearsal = Decoder(self.model)
            for landmarks in self.model.mean_poses(self.model.signs[0]):
                rehearsal.push(landmarks)
            rehearsal.finish()

    def close(self) -> None:
        if self._tracker:
            self._tracker.close()
            self._tracker = None

    def _new_decoder(self, model: Model) -> Decoder:
        rules = _grammar_of(self._grammar, model)
        return Decoder(model, grammar=rules, hand=self._hand, sensitivity=self._sensitivity)

    def _load_tracker(self) -> "Tracker":
        if self._tracker is None:
            from ..features.tracker.tracker import Tracker  # Loads MediaPipe, which landmarks do without.

            self._tracker = Tracker(subject=self.subject)
            self._tracker.warm_up()
        return self._tracker


def _grammar_of(spec: str | Path | None, model: Model) -> Grammar | None:
    return None if spec is None else load_grammar(path_of(spec, "grammar", "'learned'"), model)
