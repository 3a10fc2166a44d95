"""Learn the prior, which owes nothing to WLASL, and write models/prior.npz.

python -m pretraining.prior
"""

from pretraining.data import CREDITS, FREE_CORPORA, never_tested
from signtrellis.app.recognition.pretrained import PRIOR
from signtrellis.app.recognition.prior_training import learn_prior

if __name__ == "__main__":
    credit = "Prior: " + " ".join(CREDITS[name] for name in FREE_CORPORA)
    learn_prior([never_tested(name) for name in FREE_CORPORA], credit).save(PRIOR)
