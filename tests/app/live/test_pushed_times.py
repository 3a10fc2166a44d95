import numpy as np
import pytest
from drawn_hand import blank

from signtrellis import app

FRAMES = np.arange(10)


@pytest.fixture(scope="module")
def recogniser():
    with app.Recogniser(None) as recogniser:
        yield recogniser


@pytest.fixture(params=["frames", "landmarks"])
def push(request, recogniser):
    def push(times):
        for time in times:
            if request.param == "frames":
                recogniser.push_frame(blank(), time)
            else:
                recogniser.push_landmarks(
                    app.Landmarks(time, np.full((2, 21, 3), np.nan), np.full(3, np.nan))
                )

    recogniser.finish()
    return push


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (FRAMES * 1000 / 30, "milliseconds"),
        ([0, 0, 33, 67, 100, 133], "milliseconds"),
        (FRAMES, "counts frames"),
        (FRAMES * 0.0, "the same"),
        ([1.8e12], "huge"),
        ([np.nan], "NaN"),
        (["0.1"], "number of seconds"),
    ],
)
def test_times_that_are_not_seconds_are_refused(push, times, cause):
    with pytest.raises(app.SigntrellisError, match=cause):
        push(times)


@pytest.mark.parametrize(
    "times",
    [FRAMES * 0.9, [0, 3, 3.1, 9, 12, 15, 60, 90], FRAMES // 2 / 15, 1.8e9 + FRAMES / 30],
    ids=["slow camera", "pauses", "repeats", "seconds since 1970"],
)
def test_uneven_seconds_are_taken(push, recogniser, times):
    push(times)
    assert recogniser.landmarks.time == pytest.approx(times[-1], abs=0.07)
