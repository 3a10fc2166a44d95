import math
from dataclasses import replace

import pytest
from acted_signs import hand, pose, recording, rest

from signtrellis.app.live.actions import Actions
from signtrellis.app.live.config import ActionConfig
from signtrellis.app.outputs import Actor
from signtrellis.app.outputs.key_map import Binding
from signtrellis.app.types import Detection

CONFIG = ActionConfig(certainty=0.9, sign_lapse=10, key_lapse=100, silence=math.inf)
ARM, DISARM = Binding("arm", (), 1), Binding("disarm", (), 1)
(NOBODY,) = recording(rest(1 / 15))


class Log(Actor):
    def __init__(self, cautious=True):
        self.cautious, self.sent, self.down = cautious, [], None

    def wants(self, sign):
        return sign not in ("wake", "sleep")

    def send(self, detection):
        self.sent.append(detection.sign)
        self.down = detection.sign

    def release(self, detection):
        self.down = None


class Desk:
    def __init__(self, config=CONFIG, armed=True, **bindings):
        self.keys, self.osc, self.said = Log(), Log(cautious=False), []
        self.actions = Actions(
            [self.keys, self.osc], bindings, lambda it: self.said.append(it.text), config, armed=armed
        )

    def sign(self, steps, confidence=0.99):
        """Finished signs, written as `name@time`. Returns all that have acted."""
        for sign, _, moment in (step.partition("@") for step in steps.split()):
            now = float(moment)
            self.actions.push(
                NOBODY._replace(time=now), [Detection(sign, now - 0.4, now - 0.2, confidence, now)]
            )
        return self.keys.sent

    def hold(self, *parts, at=20):
        """A pose is reported at the first frame. Returns for how many seconds it was down."""
        frames = [it._replace(time=at + it.time) for it in recording(*parts)]
        self.actions.push(frames[0], [Detection("peace", at - 1.5, at, 0.99, at)])
        return sum(self.actions.push(frame, []) or bool(self.keys.down) for frame in frames[1:]) / 15


def test_acting_needs_more_certainty_and_says_so():
    desk = Desk()
    desk.sign("a@1", 0.899)
    assert desk.sign("b@1.5 a@1.6", 0.9) == ["b", "a"] and desk.osc.sent == ["a", "b", "a"]
    assert desk.said == ["Armed: signs act.", "“a” did not act: 89% sure, and acting needs 90%."]


def test_each_sign_cools_down():
    desk = Desk(slow=Binding("press", ("a",), 3))
    assert desk.sign("a@1 a@1.5 slow@1.6 a@2.1 slow@4 slow@5") == ["a", "slow", "a", "slow"]


def test_arming_covers_every_output_and_one_sign_may_toggle():
    desk = Desk(wake=ARM)
    assert desk.sign("a@1 wake@2 wake@2.5 b@3 wake@4 c@5") == ["b"] == desk.osc.sent
    assert Desk(wake=ARM, sleep=DISARM).sign("wake@1 wake@3 a@4 sleep@5 sleep@7 b@8") == ["a"]


def test_arming_needs_certainty_and_disarming_does_not():
    desk = Desk(wake=ARM, sleep=DISARM)
    desk.sign("wake@1", 0.6)
    assert desk.sign("a@2 wake@3 b@4") == ["b"]
    desk.sign("sleep@5", 0.6)
    assert desk.sign("c@6") == ["b"]


def test_arming_lapses_after_the_last_action():
    desk = Desk(wake=ARM)
    assert desk.sign("wake@1 a@9 b@18 c@29") == ["a", "b"]
    assert desk.said[-1] == "Disarmed after 10 s without an action. Sign “wake” to arm."
    desk.actions.toggle()
    assert desk.sign("d@120 e@221") == ["a", "b", "d"]
    assert Desk(replace(CONFIG, sign_lapse=math.inf), wake=ARM).sign("wake@1 a@9999") == ["a"]


def test_with_no_way_to_arm_it_stays_armed():
    desk = Desk()
    desk.sign("a@1")
    desk.actions.interrupt()
    assert desk.sign("begun-before@1.1 b@9999") == ["a", "b"]


@pytest.mark.parametrize(
    "after",
    [rest(2), [hand((-0.28, 0), 0, (0, 1, 0, 0, 0))] * 30, pose("peace", 2, shift=(0, 0.3))],
    ids=["lost", "one finger folded", "lowered"],
)
def test_a_pose_is_released_soon_after_it_ends(after):
    assert 3 <= Desk().hold(pose("peace", 3), after) <= 3.3


def test_a_pose_outlasts_a_dropout_a_drift_and_the_lapse():
    desk = Desk(wake=ARM)
    desk.sign("wake@19")
    assert desk.hold(pose("peace", 6), rest(2 / 15), pose("peace", 6, shift=(0.06, 0.03))) > 12
    assert desk.actions.armed and desk.keys.sent == ["peace"]


def test_a_finished_sign_is_released_at_once():
    desk = Desk()
    assert desk.sign("a@1") == ["a"] and desk.keys.down is None


@pytest.mark.parametrize("way", ["interrupt", "toggle", "close"])
def test_a_held_pose_is_let_go_and_arming_ends(way):
    desk = Desk(wake=ARM)
    desk.sign("wake@19")
    desk.hold(pose("peace", 1))
    assert desk.keys.down == desk.actions.held == "peace"
    getattr(desk.actions, way)()
    assert desk.keys.down is None and desk.sign("a@23") == ["peace"]


def test_sleep_disarms_and_a_sign_from_before_it_never_acts():
    desk = Desk(replace(CONFIG, silence=1.5, sign_lapse=math.inf), wake=ARM)
    assert desk.sign("wake@1 a@2 b@3600") == ["a"] and "the pictures stopped" in desk.said[-1]
    desk = Desk(replace(CONFIG, silence=1.5))
    desk.sign("a@1")
    desk.actions.push(NOBODY._replace(time=3600), [Detection("b", 0.5, 1, 1, 3600)])
    assert desk.sign("c@3601") == ["a", "c"]
