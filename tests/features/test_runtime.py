"""The installed runtime, on the tracker's real networks."""

import sys

import numpy as np
import pytest
from drawn_hand import hand_picture

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.video import Video
from signtrellis.features.tracker import weights
from signtrellis.features.tracker.editing import with_first_outputs
from signtrellis.features.tracker.metadata import METADATA_NAME, UNIT_RANGE, stated_normalisation
from signtrellis.features.tracker.quantisation import hand_activations, quantised
from signtrellis.features.tracker.roi import ImagePyramid
from signtrellis.features.tracker.runtime import TfliteModel
from signtrellis.features.tracker.tracker import Tracker


@pytest.fixture(scope="module")
def networks():
    return weights.load_weights()


def outputs(network, side):
    model = TfliteModel(network, side)
    try:
        return np.concatenate(model(hand_picture(frame=(side, side))))
    finally:
        model.close()


def test_each_network_states_its_own_normalisation(networks):
    assert stated_normalisation(networks[weights.HAND]) == UNIT_RANGE
    assert stated_normalisation(networks[weights.FACE]) == (127.5, 127.5)


def test_a_network_that_states_no_normalisation_takes_the_unit_range(networks):
    stated = networks[weights.HAND]
    unstated = stated.replace(METADATA_NAME, METADATA_NAME.lower())
    assert stated_normalisation(unstated) is None
    assert outputs(unstated, 224) == pytest.approx(outputs(stated, 224), abs=1e-3)


def test_a_network_cut_to_its_first_outputs_gives_just_those(networks):
    whole, cut = networks[weights.POSE], with_first_outputs(networks[weights.POSE], 2)
    assert outputs(cut, 256) == pytest.approx(outputs(whole, 256)[: 39 * 5 + 1], abs=1e-3)


def test_a_missing_runtime_gives_one_line(networks, monkeypatch):
    for name in ("litert_runtime", "mediapipe_runtime"):
        monkeypatch.setitem(sys.modules, f"signtrellis.features.tracker.{name}", None)
    with pytest.raises(SigntrellisError, match="Install signtrellis again"):
        TfliteModel(networks[weights.HAND], 224)


def test_the_hand_network_in_8_bits_gives_nearly_the_same_on_real_hands(networks, corpora):
    """Its ranges were measured on drawn hands alone."""
    weights_of = networks[weights.HAND]
    exact, quick = (TfliteModel(it, 224) for it in (weights_of, quantised(weights_of, hand_activations())))
    errors, doubts = [], []
    with Video(corpora / "videos" / "asl-words" / "please.mkv") as video, Tracker() as tracker:
        for frame in video.tracked_frames():
            for track in tracker.push_all(frame)[0].hands.tracks:
                picture = ImagePyramid(frame.image).cut(track.roi, 224)
                (points, presence, *_), (near, about, *_) = exact(picture), quick(picture)
                errors.append(np.linalg.norm((points - near).reshape(21, 3)[:, :2], axis=1).mean())
                doubts.append(abs(presence - about)[0])
    exact.close(), quick.close()
    assert len(errors) > 20
    assert 0 < np.median(errors) < 1
    assert np.median(doubts) < 0.02
