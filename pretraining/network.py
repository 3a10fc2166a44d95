"""`signtrellis.features.encoder` in PyTorch, for training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from signtrellis.features import hand_features
from signtrellis.features.encoder import DILATIONS, HAND_INPUTS, MAX_DEVIATIONS, Encoder

HAND_HIDDEN, HAND_CODE, WIDTH, EXPANDED, EMBEDDING = 256, 160, 256, 384, 96
DROPOUT = 0.1


class TorchEncoder(nn.Module):
    def __init__(self, mean: Tensor, deviation: Tensor) -> None:
        super().__init__()
        self.mean, self.deviation = mean, deviation
        shapes = {"hand_1": (HAND_INPUTS, HAND_HIDDEN), "hand_2": (HAND_HIDDEN, HAND_CODE)}
        shapes |= {"join": (2 * HAND_CODE + 4, WIDTH), "output": (WIDTH, EMBEDDING)}
        for block in range(len(DILATIONS)):
            shapes |= {f"up_{block}": (WIDTH, EXPANDED), f"down_{block}": (EXPANDED, WIDTH)}
        self.layers = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in shapes.items()})
        self.taps = nn.Parameter(
            0.4 * torch.randn(len(DILATIONS), 3, WIDTH) + torch.tensor([[0.6], [0], [0]])
        )

    def forward(self, rows: Tensor, context: Tensor) -> Tensor:
        """(steps, EMBEDDING) of (steps, features) rows. Each step sees only `context` steps before it."""
        layers = self.layers
        hands = torch.stack([rows[:, hand][:, :HAND_INPUTS] for hand in hand_features.HANDS], 1)
        raised = hands[..., 0].isfinite()
        inputs = ((hands[raised] - self.mean) / self.deviation).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        found = functional.silu(layers["hand_2"](functional.silu(layers["hand_1"](inputs))))
        codes = found.new_zeros(2 * len(rows), HAND_CODE).index_copy(
            0, raised.flatten().nonzero()[:, 0], found
        )
        pair = rows[:, hand_features.PAIR].nan_to_num(0)
        pair = pair / (pair.norm(dim=1, keepdim=True) + 1e-3).sqrt()
        hidden = layers["join"](torch.cat([codes.view(len(rows), -1), pair.to(codes), raised.to(codes)], 1))

        shown = raised.any(1, keepdim=True).to(hidden)
        for block, dilation in enumerate(DILATIONS):
            steps, taps = (
                functional.layer_norm(hidden, [WIDTH]).to(hidden) * shown,
                self.taps[block].to(hidden),
            )
            mixed = steps * taps[0]
            for tap in (1, 2):
                earlier = functional.pad(steps, (0, 0, tap * dilation, -tap * dilation))
                mixed = mixed + earlier * (context[:, None] >= tap * dilation).to(hidden) * taps[tap]
            hidden = hidden + layers[f"down_{block}"](functional.silu(layers[f"up_{block}"](mixed)))
        hidden = functional.layer_norm(hidden, [WIDTH])
        if self.training:
            # Drawing a mask for every step would take longer than the layer itself.
            hidden = hidden * (torch.rand(64, WIDTH) > DROPOUT).to(hidden)[torch.arange(len(rows)) % 64]
        return functional.normalize(layers["output"](hidden).float(), dim=1) * shown

    def exported(self) -> Encoder:
        weights = {"mean": self.mean, "deviation": self.deviation}
        weights |= {f"taps_{block}": taps for block, taps in enumerate(self.taps)}
        for name, layer in self.layers.items():
            weights |= {name: layer.weight.T, f"{name}_bias": layer.bias}
        return Encoder(
            {name: values.detach().half().contiguous().numpy() for name, values in weights.items()}
        )
