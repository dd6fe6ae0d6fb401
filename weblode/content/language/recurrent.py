"""A bidirectional LSTM in numpy, so that reading with a trained network needs no PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


def steps(starts: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """Walk many runs abreast: the positions at each step, longest runs first, so that those that end drop off."""
    order = np.argsort(-lengths, kind="stable")
    counts = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)))
    starts = starts[order]
    return [starts[:count] + step for step, count in enumerate(counts.tolist())]


@dataclass(frozen=True)
class BiLSTM:
    weights: np.ndarray  # by direction, gate (input, forget, output, cell), input then state, and unit
    bias: np.ndarray  # by direction, gate, 1 and unit

    @classmethod
    def from_arrays(cls, stored: Mapping[str, np.ndarray]) -> "BiLSTM":
        # sigmoid(x) = 1 / (1 + exp(-x)) and tanh(x) = 2 / (1 + exp(-2x)) - 1. So one call of exp serves all four gates,
        # and numpy's takes half the time of its tanh.
        scale = np.array([-1, -1, -1, -2], np.float32)[:, None, None]
        return cls(stored["lstm_weights"] * scale, stored["lstm_bias"] * scale)

    @np.errstate(over="ignore")  # dividing by infinity shuts a gate, as it should
    def states(self, inputs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Both directions' states at each row of `inputs`, which holds sequences of these lengths end to end."""
        width, units = inputs.shape[1], self.weights.shape[-1]
        ends = np.cumsum(lengths)
        mirrored = np.repeat(2 * ends - lengths - 1, lengths) - np.arange(len(inputs))
        forward = steps(ends - lengths, lengths)
        states = np.empty((len(inputs), 2, units), np.float32)
        for direction, walk in enumerate((forward, [mirrored[rows] for rows in forward])):
            joined = np.zeros((len(lengths), width + units), np.float32)
            cells = np.zeros((len(lengths), units), np.float32)
            for rows in walk:
                joined, cells = joined[: len(rows)], cells[: len(rows)]
                joined[:, :width] = inputs[rows]
                gates = joined @ self.weights[direction]
                gates += self.bias[direction]
                np.exp(gates, out=gates)
                gates += 1
                cells /= gates[1]
                cells += (2 / gates[3] - 1) / gates[0]
                joined[:, width:] = states[rows, direction] = (2 / (1 + np.exp(-2 * cells)) - 1) / gates[2]
        return states.reshape(len(inputs), 2 * units)
