"""The pre-trained encoder: from each step's hand features to an embedding that ignores who is signing.

One perceptron reads each hand. Residual blocks of depthwise convolution (Chollet, 2017) then mix in earlier
steps, never later ones. `pretraining/` has the same network in PyTorch, and trains it.
"""

from collections.abc import Mapping

import numpy as np

from . import hand_features
from ._jit import FEW_ROWS, product_for

DILATIONS = (1, 2, 2)
"""Each block reads a step, and those one and two of its dilations before it."""
GAP = 2 * max(DILATIONS)
"""After this many steps with no raised hand, nothing of the earlier steps is left."""
HAND_INPUTS = hand_features.HANDSHAPES[0].stop
MAX_DEVIATIONS = 5.0  # inputs are standardised, and cut off here
_HAND_COLUMNS = np.array([hand.start + np.arange(HAND_INPUTS) for hand in hand_features.HANDS])


class Encoder:
    """The network's weights, by name. Raises ValueError or KeyError if they don't fit together."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = {name: np.asarray(it, np.float32) for name, it in sorted(weights.items())}
        for name in self.weights:
            if f"{name}_bias" in self.weights:  # Products read a matrix column by column.
                self.weights[name] = np.asfortranarray(self.weights[name])
        _, self.width = self.weights["output"].shape
        self.embed(np.zeros((FEW_ROWS + 1, 1, hand_features.WIDTH), np.float32))  # Fewer would load Numba.

    def embed(self, rows: np.ndarray, history: dict[int, np.ndarray] | None = None) -> np.ndarray:
        """(steps, views, width) embeddings of (steps, views, features) rows. Each view is its own sequence.

        An embedding has length one, or zero where no hand is raised. To continue a stream in a later call,
        pass the same `history` each time; it starts empty.
        """
        weights, history = self.weights, {} if history is None else history
        product = product_for(rows.shape[0] * rows.shape[1])

        def linear(name: str, inputs: np.ndarray) -> np.ndarray:
            outputs = product(inputs, weights[name].T)
            outputs += weights[f"{name}_bias"]
            return outputs

        hands = rows.take(_HAND_COLUMNS, axis=2)
        raised = np.isfinite(hands[..., 0])
        shown, both = raised[..., 0] | raised[..., 1], raised[..., :1] & raised[..., 1:]

        inputs = (hands[raised] - weights["mean"]) / weights["deviation"]
        inputs = np.minimum(np.maximum(inputs, -MAX_DEVIATIONS), MAX_DEVIATIONS)
        codes = np.zeros((*raised.shape, len(weights["hand_2_bias"])), np.float32)
        codes[raised] = _silu(linear("hand_2", _silu(linear("hand_1", inputs))))
        pair = np.where(both, rows[..., hand_features.PAIR], 0)
        pair /= np.sqrt(np.sqrt(_sums(pair * pair)) + 1e-3)
        joined = np.concatenate(
            [codes.reshape(*shown.shape, 2 * codes.shape[-1]), pair, raised], axis=2, dtype=np.float32
        )
        hidden = linear("join", joined[shown])

        for block, dilation in enumerate(DILATIONS):
            steps = np.zeros((2 * dilation + len(rows), rows.shape[1], hidden.shape[1]), np.float32)
            steps[: 2 * dilation], steps[2 * dilation :][shown] = history.get(block, 0), _layer_norm(hidden)
            history[block] = steps[len(rows) :]
            now, before, earliest = weights[f"taps_{block}"]
            mixed = (
                now * steps[2 * dilation :]
                + before * steps[dilation:-dilation]
                + earliest * steps[: len(rows)]
            )
            hidden += linear(f"down_{block}", _silu(linear(f"up_{block}", mixed[shown])))
        output = linear("output", _layer_norm(hidden))
        embeddings = np.zeros((*shown.shape, self.width), np.float32)
        embeddings[shown] = output / (np.sqrt(_sums(output * output)) + 1e-12)
        return embeddings


def _silu(values: np.ndarray) -> np.ndarray:
    """x times its logistic function, in a form that can't overflow."""
    values *= 0.5
    values += values * np.tanh(values)
    return values


def _layer_norm(values: np.ndarray) -> np.ndarray:
    centred = values - _sums(values) / values.shape[1]
    centred /= np.sqrt(_sums(centred * centred) / values.shape[1] + 1e-5)
    return centred


def _sums(values: np.ndarray) -> np.ndarray:
    # For one step, `mean` and `norm` spend several times as long on their arguments.
    return np.add.reduce(values, axis=-1, keepdims=True)
