"""T5's forward pass with no padding in its matrix products, which are nearly all of the cost on a CPU."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from phrasewright_export.families.t5 import distance_buckets

Tokens = tuple[list[int], list[int]]  # a source and a target, each with its end token

_ROW = 40  # tokens of several sentences that attention sees side by side
# torch compiles a bfloat16 product for each new shape, which costs five times the product. So sizes are rounded up.
_TOKEN_STEP = 64


class _Side(NamedTuple):
    ids: Tensor  # [tokens], and then filler that no slot refers to
    slots: Tensor  # [rows, width] which token stands where
    places: Tensor  # [tokens] the reverse
    owners: Tensor  # [rows, width] the sentence in each slot, or -1


def _lay_out(rows: Sequence[Sequence[list[int]]]) -> _Side:
    width = max(sum(map(len, row)) for row in rows)
    owners = torch.full((len(rows), width), -1)
    for index, row in enumerate(rows):
        own = [number for number, sentence in enumerate(row) for _ in sentence]
        owners[index, : len(own)] = torch.tensor(own)
    used = (owners >= 0).flatten()
    ids = torch.tensor([token for row in rows for sentence in row for token in sentence])
    return _Side(_filled(ids), (used.cumsum(0) - 1).view(owners.shape), _filled(used.nonzero()[:, 0]), owners)


def _filled(values: Tensor) -> Tensor:
    return functional.pad(values, (0, -len(values) % _TOKEN_STEP))


def _pack(batch: Sequence[Tokens]) -> list[list[Tokens]]:
    limits = [max(_ROW, *(len(pair[side]) for pair in batch)) for side in (0, 1)]
    rows: list[list[Tokens]] = []
    for pair in sorted(batch, key=lambda pair: -len(pair[1])):
        for row in rows:
            if all(sum(len(each[side]) for each in (*row, pair)) <= limits[side] for side in (0, 1)):
                row.append(pair)
                break
        else:
            rows.append([pair])
    return rows


class PackedT5:
    """`weights` has transformers' names. Of the embeddings, only the rows of `new_tokens` learn, as "new_rows"."""

    def __init__(self, weights: dict[str, Tensor], new_tokens: range, heads: int, layers: int) -> None:
        self.weights, self._new, self._heads, self._layers = weights, new_tokens, heads, layers
        self._products = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        self._table = weights["shared.weight"].to(self._products)
        self.observe: Callable[[str, Tensor], None] | None = None  # sees each matrix's input

    def loss(self, batch: Sequence[Tokens], scale: float = 0.0) -> float:
        """Return the summed cross-entropy. With a `scale`, that times its gradient is added to the weights' own."""
        rows = _pack(batch)
        source = _lay_out([[source for source, _ in row] for row in rows])
        target = _lay_out([[[0, *target[:-1]] for _, target in row] for row in rows])
        labels = torch.tensor([token for row in rows for _, target in row for token in target])
        with torch.set_grad_enabled(scale > 0):
            states = self._stack("decoder", target, (self._stack("encoder", source, None), source))
        return self._output(states, labels, scale)

    def _output(self, states: Tensor, labels: Tensor, scale: float) -> float:
        table, new_rows, new = self._table, self.weights["new_rows"], self._new
        factor, everyone = table.shape[1] ** -0.5, torch.arange(len(labels))
        with torch.no_grad():
            table[new.start : new.stop] = new_rows
            errors = functional.linear((states.float() * factor).to(table.dtype), table).softmax(dim=1)
            likelihoods = errors[everyone, labels].float()
            loss = -likelihoods.clamp_min(1e-30).log().sum().item()
            if not scale:
                return loss
            errors[len(labels) :] = 0
            errors[everyone, labels] = 0
            # The others' sum, because bfloat16 cannot tell a likelihood of 0.999 from 1.
            errors[everyone, labels] = -errors.sum(dim=1)[everyone]
            by_state = (errors @ table).float() * (factor * scale)
            by_row = errors[:, new.start : new.stop].T.float() @ states.float() * (factor * scale)
        torch.autograd.backward([states, new_rows], [by_state.to(states.dtype), by_row])
        return loss

    def _stack(self, name: str, side: _Side, memory: tuple[Tensor, _Side] | None) -> Tensor:
        is_new = (side.ids >= self._new.start)[:, None]
        learned = self.weights["new_rows"][(side.ids - self._new.start).clamp_min(0)]
        x = torch.where(is_new, learned, self.weights["shared.weight"][side.ids])
        own_bias = self._distance_bias(name, side.slots.shape[1], causal=memory is not None) + _apart(side, side)
        for index in range(self._layers):
            block = f"{name}.block.{index}.layer"
            normed = self._norm(f"{block}.0.layer_norm", x)
            x = x + self._attend(f"{block}.0.SelfAttention", (normed, side), (normed, side), own_bias)
            if memory:
                normed = self._norm(f"{block}.1.layer_norm", x)
                x = x + self._attend(f"{block}.1.EncDecAttention", (normed, side), memory, _apart(side, memory[1]))
            last = f"{block}.{2 if memory else 1}"
            inner = self._linear(f"{last}.DenseReluDense.wi", self._norm(f"{last}.layer_norm", x)).relu_()
            x = x + self._linear(f"{last}.DenseReluDense.wo", inner)
        return self._norm(f"{name}.final_layer_norm", x)

    def _distance_bias(self, stack: str, width: int, causal: bool) -> Tensor:
        by_bucket = self.weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        buckets, offsets = distance_buckets(len(by_bucket), 128, causal), torch.arange(width)
        offsets = offsets[None] - offsets[:, None]
        bias = by_bucket[torch.tensor(buckets)[offsets.clamp(-128, 128) + 128]].permute(2, 0, 1)
        return bias - 1e9 * (offsets > 0) if causal else bias

    def _attend(self, place: str, asking: tuple[Tensor, _Side], asked: tuple[Tensor, _Side], bias: Tensor) -> Tensor:
        def project(part: str, x: Tensor, side: _Side) -> Tensor:
            in_rows = self._linear(f"{place}.{part}", x).index_select(0, side.slots.flatten())
            return in_rows.float().view(*side.slots.shape, self._heads, -1).transpose(1, 2)

        scores = project("q", *asking) @ project("k", *asked).transpose(2, 3) + bias
        mixed = (scores.softmax(dim=3) @ project("v", *asked)).transpose(1, 2).flatten(2).flatten(0, 1)
        return self._linear(f"{place}.o", mixed.index_select(0, asking[1].places))

    def _linear(self, place: str, x: Tensor) -> Tensor:
        if self.observe:
            self.observe(f"{place}.weight", x.float())
        return functional.linear(x.to(self._products), self.weights[f"{place}.weight"].to(self._products))

    def _norm(self, place: str, x: Tensor) -> Tensor:
        return functional.rms_norm(x, x.shape[-1:], self.weights[f"{place}.weight"], 1e-6).to(self._products)


def _apart(asking: _Side, asked: _Side) -> Tensor:
    """[rows, 1, width, width]: keeps the sentences of a row from seeing each other."""
    return -1e9 * (asking.owners[:, None, :, None] != asked.owners[:, None, None, :])
