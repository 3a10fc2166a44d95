import pytest
from acted_signs import pose, recording, rest, signed, story

from signtrellis.app.practice.attempts import attempts_in
from signtrellis.app.practice.config import PRACTICE_CONFIG
from signtrellis.app.practice.judge import Verdict
from signtrellis.app.practice.rounds import Round
from signtrellis.app.practice.sign_lists import chosen_signs
from signtrellis.features.errors import SigntrellisError

KNOWN = ("#OK", "café", "hello", "thank you", "yes")


def asked(signs, passes):
    signs, targets = Round(signs, PRACTICE_CONFIG), ""
    while signs.target:
        targets += signs.target
        signs.record(Verdict(signs.target, passes(targets), 0.5, (), None))
    return targets


def test_a_missed_sign_comes_round_again_and_the_round_still_ends():
    assert asked("ab", lambda _: True) == "ab"
    assert asked("ab", lambda targets: targets != "a") == "aaba"
    assert asked("ab", lambda targets: targets[-1] == "b") == "aaab" + "aaa" * 2


def test_a_held_pose_is_one_attempt_and_the_next_needs_no_rest():
    assert len(attempts_in(story("hello", "yes", "hello"))) == 3
    assert len(attempts_in(recording(rest(0.5), pose("peace", 7), rest(1)))) == 1
    assert len(attempts_in(recording(pose("peace", 4), pose("peace", 2, shift=0.2)))) == 2
    assert len(attempts_in(recording(signed("yes", shift=(0, 0.4))))) == 1
    assert attempts_in(recording(rest(2))) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_is_read_as_people_write_it(tmp_path, encoding):
    text = '# Week 1\r\n\r\n1. HELLO \r\n- "Thank  you", café;\r\n#OK\r\nyes # a fist'
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert chosen_signs([str(tmp_path / "list"), "yes"], KNOWN, 8) == [
        "hello",
        "thank you",
        "café",
        "#OK",
        "yes",
        "yes",
    ]


@pytest.mark.parametrize(
    ("text", "message"), [("yes\nhelo", "line 2: .*Did you mean 'hello'"), ("# none", "names no sign")]
)
def test_a_bad_list_gets_one_line(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(SigntrellisError, match=message):
        chosen_signs([str(tmp_path / "list.txt")], KNOWN, 8)


def test_with_no_signs_named_some_are_picked():
    assert len(set(chosen_signs([], KNOWN, 3)) & set(KNOWN)) == 3
    assert sorted(chosen_signs([], KNOWN, 8)) == list(KNOWN)
