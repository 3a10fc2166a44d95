"""How often the live window looks up a sign that it missed, and how often a fidget.

python benchmarks/look_up.py [MODEL [CLIPS]]

Signs are `citizen` clips that the model has a name for. Fidgets are the movements in `talking`.
"""

import sys
import time
from dataclasses import replace

import numpy as np
from corpora import load_corpus

from signtrellis import app
from signtrellis.app.display.gallery import SIDE_BY_SIDE
from signtrellis.app.live.look_up import LOOK_UP_CONFIG, LookUp
from signtrellis.app.live.session import Notices, Session
from signtrellis.features.recording import Landmarks, Recording

BARS = sorted({0.0, 0.1, 0.2, 0.3, LOOK_UP_CONFIG.least_probability})


def watch(model: app.Model, recording: Recording, costs: list[float]) -> tuple[Session, list[list]]:
    """The session after the recording and a second of rest, and the candidates of each look-up."""
    session = Session(app.Recogniser(model), [], Notices(print))
    look_up, opened = LookUp(session, replace(LOOK_UP_CONFIG, least_probability=0)), []
    no_hands, end = np.full((2, 21, 3), np.nan), recording.time[-1]
    for frame in (*recording, *(Landmarks(end + n / 15, no_hands, recording.face[-1]) for n in range(1, 16))):
        session.push(frame)
        before, started = look_up.candidates, time.process_time()
        look_up.update(may_open=True)
        if look_up.candidates and look_up.candidates is not before:
            costs.append(time.process_time() - started)
            opened.append(look_up.candidates)
    return session, opened


def chance(candidates: list) -> float:
    return sum(it.probability for it in candidates[:SIDE_BY_SIDE])


def main(name: str = "asl2000", clips: str = "200") -> None:
    model, costs, missed = app.load(name), [], []
    signs = {sign.lower().replace(" ", ""): sign for sign in model.signs}
    known = [it for it in load_corpus("citizen").examples if it.signs[0] in signs]
    known = known[:: max(len(known) // int(clips), 1)]
    for example in known:
        session, opened = watch(model, example.recording, costs)
        if not session.feedback.history:
            missed.append((signs[example.signs[0]], opened[-1] if opened else []))
    talking = [it.recording for it in load_corpus("talking").examples[::3]]
    fidgets = np.array([chance(it) for recording in talking for it in watch(model, recording, costs)[1]])
    minutes = sum(it.time[-1] for it in talking) / 60
    print(f"{name}: {len(missed)} of {len(known)} signs gave no caption; {minutes:.0f} minutes of talking")
    for bar in BARS:
        shown = [
            (sign, [it.sign for it in found]) for sign, found in missed if found and chance(found) >= bar
        ]
        first, anywhere = (sum(sign in found[:top] for sign, found in shown) for top in (SIDE_BY_SIDE, None))
        print(
            f"{bar:.2f}: {len(shown)} looked up, {first} with the sign on the first page, "
            f"{anywhere} on any; {(fidgets >= bar).sum() / minutes:.1f} look-ups a minute on talking"
            + ("  (default)" if bar == LOOK_UP_CONFIG.least_probability else "")
        )
    print(f"A look-up takes {1000 * np.median(costs):.0f} ms of CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
