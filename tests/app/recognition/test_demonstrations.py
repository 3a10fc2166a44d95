import numpy as np
import pytest
from acted_signs import SIGNS, examples, hand, story
from model_files import VERSION_1, rewritten

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.recognition.warping import warp
from signtrellis.app.types import Example
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.recording import Recording


def labelled(sign, clips):
    return [it._replace(signs=(sign,)) for it in clips]


def shows(model, sign, acted):
    """Whether the middle of the sign's demonstration has the right hand of the acted sign."""
    poses = model.demonstration(sign)
    right, left = poses.at(poses.time[-1] / 2).hands
    shape = hand(*SIGNS[acted](0.5))
    return np.isnan(left).all() and abs((right - right[0]) - (shape - shape[0]))[:, :2].max() < 0.045


@pytest.mark.parametrize("encoder", [True, False])
def test_the_commonest_variant_is_shown_and_not_a_blend(encoder):
    clips = labelled("both", examples("thanks", takes=2) + examples("peace", takes=3))
    model = train_model(clips + examples("yes"), encoder=encoder).model
    assert shows(model, "both", "peace") and not shows(model, "both", "thanks")
    assert model.vocabulary.demonstrations.clips.tolist() == [3, 2, 3]


def test_a_demonstration_is_recognised_as_its_sign(model):
    assert all(classify_recording(model, model.demonstration(it)).sign == it for it in model.signs)


def test_left_handed_clips_and_sentences_give_right_handed_demonstrations():
    clips = [*examples("hello", "peace", takes=2), Example(story("hello", "thanks"), ("hello", "thanks"))]
    model = train_model([it._replace(recording=it.recording.mirrored()) for it in clips]).model
    assert model.left_handed and all(shows(model, sign, sign) for sign in model.signs)


def test_only_clips_with_a_face_say_where_a_sign_is_made():
    first, *others = examples("peace")
    far = [it.recording for it in others]
    far = [Example(Recording(it.time, it.hands + 0.3, it.face * np.nan), ("peace",)) for it in far]
    model = train_model([first, *far]).model
    assert model.demonstration("peace").hands[10, 0, 0, :2] == pytest.approx((-0.28, 0), abs=0.03)
    assert model.vocabulary.demonstrations.faces.tolist() == [1]


def test_no_pose_of_a_lone_clip_is_kept_as_it_is():
    (clip,) = examples("hello", takes=1)
    poses = train_model([clip]).model.demonstration("hello").hands[:, None, 0]
    assert np.nanmin(abs(poses - clip.recording.hands[:, 0]).max(axis=(2, 3))) > 0.01


def test_demonstrations_follow_saving_renaming_removing_and_adding(model, tmp_path):
    model.renamed("peace", "two").without("hello").save(tmp_path / "changed.model")
    more = examples("hello") + labelled("two", examples("yes", takes=1, seed=7))
    changed = train_model(more, base=load_model(tmp_path / "changed.model")).model
    assert shows(changed, "two", "peace") and shows(changed, "hello", "hello")
    np.testing.assert_equal(changed.demonstration("yes").hands, model.demonstration("yes").hands)


def test_an_older_model_shows_its_mean_poses_until_new_clips_outnumber_the_old():
    model = train_model(examples("hello", "peace", takes=1), base=load_model(VERSION_1)).model
    np.testing.assert_equal(model.demonstration("hello").hands, model.mean_poses("hello").hands)
    assert model.vocabulary.demonstrations.chains.tolist() == [model.chain("peace")]


@pytest.mark.parametrize("name", ["variant_chains", "variant_steps", "variant_wrists", "variant_bones"])
def test_a_damaged_demonstration_is_refused(model, tmp_path, name):
    model.save(saved := tmp_path / "saved.model")
    array = np.load(saved)[name]
    for changed in None, array[1:], array + 1e7:
        with pytest.raises(SigntrellisError, match="damaged"):
            load_model(rewritten(tmp_path / "odd.model", source=saved, **{name: changed}))


def test_warping_follows_a_change_of_pace():
    reference, clip = np.array([0, 1, 2, 2, 2, 3, 5]), np.array([9, 0, 1, 2, 3, 4, 5])
    assert warp(abs(reference[:, None] - clip)).tolist() == [1, 2, 3, 3, 3, 4, 6]
