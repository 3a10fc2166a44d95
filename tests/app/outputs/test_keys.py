import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from signtrellis.app.outputs.key_map import Binding
from signtrellis.app.outputs.keys import KeyPresses
from signtrellis.features.errors import SigntrellisError

BINDINGS = {"yes": Binding("press", ("a",), 1)}


def test_key_presses_name_their_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pynput.keyboard", None)
    with pytest.raises(SigntrellisError, match=r"\.\[keys\]"):
        KeyPresses(BINDINGS, "keys.csv")


@pytest.mark.parametrize("trusted", [True, False])
def test_a_mac_without_the_permission_is_told(monkeypatch, caplog, trusted):
    monkeypatch.setitem(sys.modules, "pynput.keyboard", MagicMock())
    monkeypatch.setitem(sys.modules, "HIServices", SimpleNamespace(AXIsProcessTrusted=lambda: trusted))
    monkeypatch.setattr(sys, "platform", "darwin")
    KeyPresses(BINDINGS, "keys.csv")
    assert ("Privacy & Security > Accessibility" in caplog.text) != trusted
