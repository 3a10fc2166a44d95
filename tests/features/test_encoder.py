from pathlib import Path

import numpy as np
import pytest

from signtrellis.app.recognition.observations import any_raised, embedded, embedded_clips, observe, trimmed
from signtrellis.app.recognition.pretrained import ENCODER, shipped_encoder
from signtrellis.features.recording import Recording


@pytest.fixture(scope="module")
def encoder():
    return shipped_encoder()[0]


@pytest.fixture(scope="module")
def clips():
    """Real signs, with one hand and with two."""
    return [observe(Recording.load(it)) for it in sorted(Path(__file__).parents[2].glob("data/demo/*.npz"))]


@pytest.fixture(scope="module")
def rows(clips):
    return np.concatenate(clips)[:, None]


def test_a_step_changes_later_embeddings_and_no_earlier_one(encoder, clips):
    rows = trimmed(clips[0])[:, None]
    changed = rows.copy()
    changed[8] += 0.5
    difference = abs(encoder.embed(changed) - encoder.embed(rows)).max(axis=(1, 2))
    assert difference[:8].max() < 1e-6 and difference[8:12].min() > 1e-4


def test_step_by_step_gives_what_the_whole_stream_gives(encoder, rows):
    history = {}
    steps = [encoder.embed(row[None], history)[0] for row in rows]
    assert len(rows) > 256, "the whole stream must be more than one block"
    np.testing.assert_allclose(steps, encoder.embed(rows), atol=1e-5)


def test_clips_together_give_what_each_gives_alone(encoder, clips):
    clips = [trimmed(clip) for clip in clips] * 5
    for together, clip in zip(embedded_clips(clips, encoder), clips, strict=True):
        np.testing.assert_allclose(together, embedded(clip[:, None], encoder)[:, 0], atol=1e-5)


def test_an_embedding_has_length_one_or_zero_where_no_hand_is_raised(encoder, rows):
    shown = any_raised(rows)
    assert shown.any() and not shown.all()
    np.testing.assert_allclose(np.linalg.norm(encoder.embed(rows)[:, 0], axis=1), shown, atol=1e-5)


def test_the_file_is_under_3_mb():
    assert ENCODER.stat().st_size < 3e6
