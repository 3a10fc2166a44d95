import numpy as np
import pytest

from signtrellis import hmm
from signtrellis.hmm.baum_welch import align, baum_welch, e_step

N_WORDS, N_STATES, REST = 12, 4, 48
UNITS = {
    str(n): hmm.Topology.left_to_right(N_STATES, 1, columns=N_STATES * n + np.arange(N_STATES))
    for n in range(N_WORDS)
}
FILLER = hmm.Topology.fully_connected(1, columns=[REST])
MEANS = np.random.default_rng(0).normal(scale=1.5, size=(REST + 1, 10))
EMISSION = hmm.Gaussians(MEANS, np.ones_like(MEANS))
BEAM = hmm.Beam(width=40, block=32)


def words(count, seed=1):
    return [str(n) for n in np.random.default_rng(seed).integers(N_WORDS, size=count)]


def said(text):
    """The frames of the words. None stands for ten frames of rest."""
    random = np.random.default_rng(2)
    columns = [
        [REST] * 10 if word is None else UNITS[word].columns.repeat(random.integers(1, 4, N_STATES))
        for word in text
    ]
    return random.normal(MEANS[np.concatenate(columns)])


TEXT = words(200)
CASES = {
    "a true transcript": (TEXT, TEXT),
    "wrong words": (TEXT, [word if n % 10 else "0" for n, word in enumerate(TEXT)]),
    "words missing from the transcript": (TEXT, TEXT[:50] + TEXT[51:100] + TEXT[104:]),
    "words that were not said": (TEXT[:50] + TEXT[51:100] + TEXT[104:], TEXT),
    "a long pause early": ([*TEXT[:20], *[None] * 300, *TEXT[20:]], TEXT),
    "a long pause at the end": ([*TEXT, *[None] * 300], TEXT),
}
WIDE_GAPS = {
    "a passage missing from the transcript": (TEXT, TEXT[:50] + TEXT[110:]),
    "a passage that was not said": (TEXT[:50] + TEXT[110:], TEXT),
    "a recording that stops early": (TEXT[:140], TEXT),
}


def search(spoken, transcript, sizes=None):
    network = hmm.build_network(hmm.WordGraph.sequence(transcript), UNITS, FILLER)
    scores = EMISSION.score(said(spoken))

    def score(frames, columns):
        if sizes is not None:
            sizes.append(len(scores[frames]))
        return scores[frames][:, columns]

    return hmm.BeamSearch(network, slice(0, len(scores)), BEAM).viterbi(score), scores, network


@pytest.mark.parametrize("case", CASES | WIDE_GAPS)
def test_the_best_path_is_the_exact_one(case):
    path, scores, network = search(*(CASES | WIDE_GAPS)[case])
    exact = hmm.viterbi(scores, network.topology).path
    # Paths that differ only in which of two equal words they skip through score the same.
    assert np.mean(path.states == exact.states) > 0.995
    assert np.mean(path.entered == exact.entered) > 0.995


@pytest.mark.parametrize("case", CASES)
def test_the_e_step_is_the_exact_one(case):
    spoken, transcript = CASES[case]
    sequences, transcripts = [said(["1"]), said(spoken)], [["1"], transcript]
    narrow, whole = (
        hmm.TrainingSet(sequences, transcripts, UNITS, FILLER, beam=beam) for beam in (BEAM, None)
    )
    assert len(narrow.long_sequences) == 1 and not whole.long_sequences
    weights = narrow.weights - np.random.default_rng(3).random(len(narrow.weights)) * (narrow.weights < 0)
    found, exact = (e_step(data, EMISSION, weights) for data in (narrow, whole))
    np.testing.assert_allclose(found.log_likelihoods, exact.log_likelihoods)
    np.testing.assert_allclose(found.counts[:-1], exact.counts[:-1], atol=1e-4)
    np.testing.assert_allclose(found.statistics.sums, exact.statistics.sums, atol=1e-4)
    np.testing.assert_allclose(*(align(data, EMISSION)[1].posteriors for data in (narrow, whole)), atol=1e-6)


def test_each_frame_is_scored_twice_however_long_the_sentence():
    sizes = []
    path, *_ = search(words(1500), words(1500), sizes)
    assert sum(sizes) == 2 * len(path.states) and max(sizes) == BEAM.block


def test_words_are_learned_from_one_long_transcript():
    text = words(400)
    data = hmm.TrainingSet([said(text)], [text], UNITS, beam=BEAM)
    trained = baum_welch(data, hmm.Gaussians.flat(data.observations, REST), flat_start=True)
    assert np.abs(trained.emission.means[:, 0] - MEANS[:REST]).mean() < 0.2


@pytest.mark.parametrize("n_frames", [0, 200])
def test_a_sequence_too_short_for_its_sentence_is_impossible(n_frames):
    frames = said(TEXT[:30])[:n_frames]
    data = hmm.TrainingSet([frames], [TEXT], UNITS, beam=BEAM)
    assert e_step(data, EMISSION).log_likelihoods.tolist() == [-np.inf]
    with pytest.raises(hmm.ImpossibleSequenceError):
        search(TEXT[:30], TEXT)


def test_a_beam_needs_a_width_and_a_block():
    with pytest.raises(ValueError, match="width"):
        hmm.Beam(width=0)
