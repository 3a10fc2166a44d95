"""The tuned numbers of a search. A step is 1/15 s. Costs are in nats a step, as log-likelihoods are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchConfig:
    longest_query: float = 10.0  # seconds with a raised hand
    pace_cost: float = 12.0  # for a state, times the squared log of its duration over the example's
    skip_cost: float = 18.0  # for a state that gets no step of its own
    slowest: float = 2.5  # the most that a state lasts, over its duration in the example
    mirror_cost: float = 3.0  # for reading the footage in a mirror
    contrast_weight: float = 10.0  # scales the cosine of features that are standardised over the footage
    shortlist: int = 7500  # steps of footage that the encoder reads, at least
    context: int = 8  # steps kept on each side of a shortlisted place, at least
    coarse_share: float = 0.5  # of the costs, in the first pass, whose log-likelihoods lack the embedding's
    compared: int = 150  # of the best places, which are compared with each other
    neighbours: int = 8  # of each of them
    diffusion: float = 6.0  # how strongly a place's score is drawn to that of an identical neighbour
    own_share: float = 0.25  # of a place's score, which its neighbours don't change
    longest_merged: float = 1.2  # times the example's length; two places within this are one,
    merged_share: float = 0.5  # if the worse has this share of the better's score
    expansions: int = 2  # of the best places that become further examples,
    expansion_score: float = 0.25  # if they have this score,
    expansion_share: float = 0.7  # and this share of the best one's


DEFAULT_SEARCH = SearchConfig()
