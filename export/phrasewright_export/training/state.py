"""All that a run needs to go on after a kill, in one file that is replaced whole."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from phrasewright.errors import ModelError
from phrasewright.storage import replacing

Tensors = dict[str, torch.Tensor]


@dataclass
class State:
    model: Any
    optimizer: torch.optim.Optimizer
    scaler: torch.amp.GradScaler
    step: int = 0
    best_loss: float = math.inf
    validations_since_best: int = 0
    best_weights: Tensors = field(default_factory=dict)

    def weights(self) -> Tensors:
        return {name: parameter.detach() for name, parameter in self.model.named_parameters()}

    def set_weights(self, weights: Tensors) -> None:
        for name, tensor in self.weights().items():
            tensor.copy_(weights[name])

    def save(self, path: Path) -> None:
        groups = {"weights": self.weights(), "best": self.best_weights}
        groups |= {f"adam.{index}": moments for index, moments in self.optimizer.state_dict()["state"].items()}
        tensors = {f"{group}/{name}": tensor.cpu() for group, named in groups.items() for name, tensor in named.items()}
        numbers = [self.step, self.best_loss, self.validations_since_best, self.scaler.get_scale()]
        tensors["progress/numbers"] = torch.tensor(numbers, dtype=torch.float64)
        with replacing(path, path.with_suffix(".part")) as file:
            file.write(save(tensors))

    def load(self, path: Path) -> None:
        groups: dict[str, Tensors] = {}
        try:
            with safe_open(path, "pt") as file:
                for key in file.keys():  # noqa: SIM118  (not a dict)
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except SafetensorError as error:
            raise ModelError(f"{path} is damaged ({error}); delete it to train from the start") from error
        step, self.best_loss, since_best, scale = groups["progress"]["numbers"].tolist()
        self.step, self.validations_since_best = int(step), int(since_best)
        self.set_weights(groups["weights"])
        self.best_weights = groups.get("best", {})
        moments = {int(group.removeprefix("adam.")): named for group, named in groups.items() if "adam." in group}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        if self.scaler.is_enabled():
            self.scaler.load_state_dict(self.scaler.state_dict() | {"scale": scale})
