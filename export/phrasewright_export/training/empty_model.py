"""Trains the paper's empty model: a self-attention encoder of its own under a sigmoid layer."""

import copy
import logging
import math
import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from phrasewright.errors import InputError
from phrasewright.search.protocol import Floats
from phrasewright_export.families.weights import MASKED, Attention, FeedForward, Layer, Linear, Norm, Stack
from phrasewright_export.graphs.empty_graph import EmptyEncoder
from phrasewright_export.tables.omissions import Omissions, frequency_log_loss

log = logging.getLogger("phrasewright")

_WIDTH, _HEADS, _LAYERS, _REACH = 64, 4, 2, 8
_BATCH_SENTENCES = 48
_LEARNING_RATE = 0.004
_EPOCHS, _LEAST_STEPS = 4, 300
_LEAST_SENTENCES, _MOST_HELD_OUT = 10, 2000
_EPSILON = 1e-5


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(_WIDTH, _HEADS, batch_first=True)
        self.inner, self.output = nn.Linear(_WIDTH, 2 * _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(_WIDTH, _EPSILON), nn.LayerNorm(_WIDTH, _EPSILON)

    def forward(self, x: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        normed = self.first_norm(x)
        x = x + self.attention(normed, normed, normed, attn_mask=bias)[0]
        return torch.add(x, self.output(torch.relu(self.inner(self.second_norm(x)))))

    def weights(self) -> Layer:
        matrices, biases = _array(self.attention.in_proj_weight), _array(self.attention.in_proj_bias)
        scales = ((_WIDTH // _HEADS) ** -0.5, 1.0, 1.0)
        parts = zip(np.split(matrices, 3), np.split(biases, 3), scales, strict=True)
        query, key, value = (Linear(matrix.T * scale, bias * scale) for matrix, bias, scale in parts)
        attention = Attention(_norm(self.first_norm), query, key, value, _linear(self.attention.out_proj))
        return Layer(
            attention, None, FeedForward(_norm(self.second_norm), _linear(self.inner), None, _linear(self.output))
        )


class EmptyModel(nn.Module):
    """`rows` gives each token id its row of the embedding. Rare tokens share row 0."""

    def __init__(self, rows: torch.Tensor) -> None:
        super().__init__()
        self.rows = rows
        self.embedding = nn.Embedding(int(rows.max()) + 1, _WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)
        # Each head starts out looking at one near neighbour, which a small corpus could not teach it.
        offsets = torch.arange(-_REACH, _REACH + 1.0)[:, None]
        self.distance_bias = nn.Parameter(-(offsets - torch.tensor([-2.0, -1.0, 1.0, 2.0])).abs().clamp(max=3) * 2)
        self.blocks = nn.ModuleList(_Block() for _ in range(_LAYERS))
        self.norm, self.output = nn.LayerNorm(_WIDTH, _EPSILON), nn.Linear(_WIDTH, 1)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Logits [N, L]."""
        places = torch.arange(ids.shape[1])
        by_distance = self.distance_bias[(places - places[:, None]).clamp(-_REACH, _REACH) + _REACH].permute(2, 0, 1)
        bias = (by_distance + MASKED * ~mask[:, None, None]).flatten(0, 1)
        x = nn.functional.dropout(self.embedding(self.rows[ids]), 0.2, self.training)
        for block in self.blocks:
            x = block(x, bias)
        return torch.as_tensor(self.output(self.norm(x))).squeeze(-1)

    def weights(self) -> EmptyEncoder:
        layers = [block.weights() for block in self.blocks if isinstance(block, _Block)]
        embedding, bias = _array(self.embedding.weight), _array(self.distance_bias)
        stack = Stack(_HEADS, _WIDTH // _HEADS, embedding, None, bias, layers, _norm(self.norm))
        return EmptyEncoder("relu", _EPSILON, True, self.rows.numpy(), stack, _linear(self.output))


def _array(tensor: torch.Tensor) -> Floats:
    return tensor.detach().numpy()


def _linear(layer: nn.Linear) -> Linear:
    return Linear(_array(layer.weight).T, _array(layer.bias))


def _norm(layer: nn.LayerNorm) -> Norm:
    return Norm(_array(layer.weight), _array(layer.bias))


def train_empty_model(sentences: Sequence[Omissions], vocabulary_size: int) -> EmptyEncoder:
    if len(sentences) < _LEAST_SENTENCES:
        raise InputError(f"the empty model needs {_LEAST_SENTENCES} sentence pairs or more, and has {len(sentences)}")
    torch.manual_seed(0)
    sampler = random.Random(0)
    shuffled = sampler.sample(sentences, len(sentences))
    count = min(len(sentences) // 10, _MOST_HELD_OUT)
    held_out, training = shuffled[:count], shuffled[count:]
    frequent = np.bincount(np.concatenate([each.ids for each in training]), minlength=vocabulary_size) > 1
    model, batches = EmptyModel(torch.from_numpy(frequent.cumsum() * frequent)), list(_batches(training))
    epochs = max(_EPOCHS, math.ceil(_LEAST_STEPS / len(batches)))
    optimizer = torch.optim.AdamW(model.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, epochs * len(batches), pct_start=0.1)
    best, least = model, math.inf
    for _ in tqdm(range(epochs), "Training the empty model", unit="epoch", disable=None, leave=False):
        for batch in sampler.sample(batches, len(batches)):
            optimizer.zero_grad()
            _losses(model.train(), batch).mean().backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
        with torch.no_grad():
            loss = float(torch.cat([_losses(model.eval(), batch) for batch in _batches(held_out)]).mean())
        if loss < least:
            best, least = copy.deepcopy(model), loss
    baseline = frequency_log_loss(training, held_out)
    log.info("The empty model's held-out log loss is %.3f a word, against %.3f for word frequencies", least, baseline)
    return best.weights()


def _batches(sentences: Sequence[Omissions]) -> Iterator[Sequence[Omissions]]:
    ordered = sorted(sentences, key=lambda each: len(each.ids))
    return (ordered[start : start + _BATCH_SENTENCES] for start in range(0, len(ordered), _BATCH_SENTENCES))


def _losses(model: EmptyModel, batch: Sequence[Omissions]) -> torch.Tensor:
    """Return each word's binary cross-entropy. As in the search, its probability is the mean of its tokens'."""
    ids = nn.utils.rnn.pad_sequence([torch.from_numpy(each.ids).long() for each in batch], batch_first=True)
    mask = torch.arange(ids.shape[1]) < torch.tensor([[len(each.ids)] for each in batch])
    sums = nn.functional.pad(torch.sigmoid(model(ids, mask)).double().cumsum(1), (1, 0)).flatten()
    edges = [each.edges.astype(np.int64) + row * (ids.shape[1] + 1) for row, each in enumerate(batch)]
    starts, stops = (torch.from_numpy(np.concatenate([each[part] for each in edges])) for part in np.s_[:-1, 1:])
    labels = torch.from_numpy(np.concatenate([each.unlinked for each in batch])).double()
    means = ((sums[stops] - sums[starts]) / (stops - starts)).clamp(1e-6, 1 - 1e-6)
    return nn.functional.binary_cross_entropy(means, labels, reduction="none")
