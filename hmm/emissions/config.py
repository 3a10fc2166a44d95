"""The settings of tied-covariance emissions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EmissionConfig:
    """How sufficient statistics become Gaussians. A relevance is a prior's weight, as a pseudo-count."""

    between_sequence_weight: float = 4.0  # extra weight of offsets that last a whole sequence
    diagonal_shrinkage: float = 0.45  # share of the tied covariance that is replaced by its diagonal
    within_class_relevance: float = 150.0  # repeat visits to a state
    between_class_relevance: float = 24.0  # states
    between_class_prior_share: float = 1 / 3  # the share that the prior keeps, however many states there are
    word_relevance: float = 0.2  # frames that pull a state's mean to its word's mean
    centre_relevance: float = 2.0  # frames, over the between-class variance, that pull it to the centre
    presence_relevance: float = 2.0  # frames that pull its probability of seeing a stream to its word's
    presence_floor: float = 0.02  # that probability stays this far from 0 and 1
    presence_weight: float = 0.5  # scales its logarithm
    heavy_tails: bool = True  # Student-t densities in place of Gaussians
    tail_degrees: float = 8.0  # their degrees of freedom
    max_stream_cost: float = 5.0  # nats: with heavy tails, the most that a stream counts against a state
    outlier_cost: float = 1e4  # nats for reading a stream as if it were missing
    stream_weight: float = 1.0  # scales the streams' log-likelihoods against the embedding's
    embedding_precision: float = 45.0  # one over the variance of an embedding about its state's direction
    background_cosine: float = 0.15  # an embedding fits the background as it would a state at this cosine
