"""Both runtimes, on the tracker's real networks."""

import sys

import numpy as np
import pytest
from drawn_hand import hand_picture

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.tracker import runtime, weights
from signtrellis.features.tracker.editing import with_first_outputs
from signtrellis.features.tracker.metadata import METADATA_NAME, UNIT_RANGE, stated_normalisation
from signtrellis.features.tracker.runtime import TfliteModel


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
    stated = networks[weights.LITE_HAND]
    unstated = stated.replace(METADATA_NAME, METADATA_NAME.lower())
    assert stated_normalisation(unstated) is None
    assert outputs(unstated, 224) == pytest.approx(outputs(stated, 224), abs=1e-3)


def test_a_network_cut_to_its_first_outputs_gives_just_those(networks):
    whole, cut = networks[weights.POSE], with_first_outputs(networks[weights.POSE], 2)
    assert outputs(cut, 256) == pytest.approx(outputs(whole, 256)[: 39 * 5 + 1], abs=1e-3)


def test_a_missing_runtime_gives_one_line(networks, monkeypatch):
    monkeypatch.setattr(runtime, "find_spec", lambda _: None)
    monkeypatch.setitem(sys.modules, "signtrellis.features.tracker.litert_runtime", None)
    with pytest.raises(SigntrellisError, match="Install signtrellis again"):
        TfliteModel(networks[weights.HAND], 224)
