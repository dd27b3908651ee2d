"""The code learner: Section 2.2 of Shu and Nakayama, "Discrete Structural Planning for Neural Machine Translation".

B is the batch, T the tags, N the codes in a plan and K the values of a code.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from phrasewright.errors import ModelError
from phrasewright.search.planning import Plan
from phrasewright.storage import refuse_newer_format
from phrasewright_export.planning.structure import TAGS, Structure

FORMAT_VERSION = 1
HIDDEN = 256
IGNORED = -100

_EDGE = len(TAGS)  # begins and ends a sequence of tags
_EMBEDDING = 64


def _padded(rows: Iterable[Sequence[int]], value: int = 0) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)


class _Reader(nn.Module):
    """An LSTM's state after each row's last symbol."""

    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.embedding, self.lstm = nn.Embedding(symbols, _EMBEDDING), nn.LSTM(_EMBEDDING, HIDDEN, batch_first=True)

    def forward(self, rows: Sequence[Sequence[int]]) -> Tensor:
        states: Tensor = self.lstm(self.embedding(_padded(rows)))[0]
        return states[range(len(rows)), [len(row) - 1 for row in rows]]


class Coder(nn.Module):
    """From a structure to its plan. Only the first `reach` tags count."""

    def __init__(self, length: int, values: int, reach: int) -> None:
        super().__init__()
        self.length, self.values, self.reach = length, values, reach
        self.reader, self.logits = _Reader(_EDGE + 1), nn.Linear(HIDDEN, length * values)

    def ids(self, structure: Structure) -> list[int]:
        return [*map(TAGS.index, structure), _EDGE][: self.reach]

    def forward(self, structures: Sequence[Structure]) -> Tensor:
        """[B, N, K]"""
        logits: Tensor = self.logits(self.reader([self.ids(structure)[::-1] for structure in structures]))
        return logits.view(-1, self.length, self.values)

    def plans(self, structures: Iterable[Structure]) -> Iterator[Plan]:
        @lru_cache(maxsize=1 << 16)
        def plan(structure: Structure) -> Plan:
            with torch.no_grad():
                return tuple(self([structure])[0].argmax(dim=1).tolist())

        return (plan(structure[: self.reach]) for structure in structures)

    def save(self, path: Path) -> None:
        numbers = {"format_version": FORMAT_VERSION, "length": self.length, "values": self.values, "reach": self.reach}
        tensors = {name: tensor.half() for name, tensor in self.state_dict().items()}
        save_file(tensors | {name: torch.tensor(number) for name, number in numbers.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "Coder":
        with safe_open(path, "pt") as file:
            refuse_newer_format(path, int(file.get_tensor("format_version")), FORMAT_VERSION, ModelError)
            coder = cls(*(int(file.get_tensor(name)) for name in ("length", "values", "reach")))
            coder.load_state_dict({name: file.get_tensor(name) for name in coder.state_dict()})
        return coder


class Reconstructor(nn.Module):
    """Predicts the tags again, from a first state that the codes and the source set."""

    def __init__(self, coder: Coder, source_words: int) -> None:
        super().__init__()
        self.source, self.dropout = _Reader(source_words), nn.Dropout(0.2)
        self.from_source, self.from_codes = nn.Linear(HIDDEN, HIDDEN), nn.Linear(coder.length * coder.values, HIDDEN)
        self.embedding, self.lstm = nn.Embedding(_EDGE + 1, _EMBEDDING), nn.LSTM(_EMBEDDING, HIDDEN, batch_first=True)
        self.output = nn.Linear(HIDDEN, _EDGE + 1)

    def forward(self, sources: Sequence[Sequence[int]], codes: Tensor, tags: Sequence[list[int]]) -> tuple[Tensor, ...]:
        """`codes` [B, N, K] are one-hot. Returns logits [B, T, tags] and the labels [B, T]."""
        first = (self.from_source(self.dropout(self.source(sources))) + self.from_codes(codes.flatten(1)))[None]
        fed = self.embedding(_padded([_EDGE, *row[:-1]] for row in tags))
        return self.output(self.lstm(fed, (first.tanh(), first))[0]), _padded(tags, IGNORED)
