"""Fits the judge's last network, on projects that the encoder has not seen."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from phrasewright.judge.encoder import Encoder
from phrasewright.judge.evidence import evidence
from phrasewright.judge.model import Pair
from phrasewright.language.lengths import length_ratio
from phrasewright.quality.prose import plain_prose
from phrasewright.search.protocol import Floats
from phrasewright_export.training.judge.batches import prose_pair
from phrasewright_export.training.judge.corpus import Catalogue
from phrasewright_export.training.judge.negatives import (
    cut_in_half,
    letters_of,
    near_sources,
    reversed_meaning,
    without_a_clause,
)

_WIDTH = 32
_STEPS = 1500
# The share that each kind of text has among the wrong ones.
_SHARES = {"next": 0.45, "near": 0.2, "cut": 0.25, "reversed": 0.1}


def labelled_pairs(catalogue: Catalogue, count: int, sampler: random.Random) -> Iterator[tuple[str, Pair]]:
    """Yield people's pairs under the label "right", and the wrong ones that can be made from each."""
    units = catalogue.units
    sources = [unit.segment.text for unit in units]
    for place in sampler.sample(range(len(units) - 1), min(count, len(units) - 1)):
        source, text = prose_pair(units[place])
        if not letters_of(source) or not letters_of(text):
            continue
        others = {"next": [place + 1], "near": near_sources(sources[place], sources, 1)}
        made = {"right": (source, text)}
        for label, places in others.items():
            for other_source, other in (prose_pair(units[each]) for each in places):
                if letters_of(other_source) != letters_of(source) and letters_of(other) not in ("", letters_of(text)):
                    made[label] = source, other
        if source.count(" ") >= 2:
            made["cut"] = source, without_a_clause(text, sampler) if sampler.random() < 0.5 else cut_in_half(text)
        made["reversed"] = reversed_meaning(source, sampler), text
        for label, both in made.items():
            if all(map(str.strip, both)):
                yield label, Pair(plain_prose(both[0]), plain_prose(both[1]), ("en", catalogue.language))


def figures_of(encoder: Encoder, pairs: Sequence[Pair]) -> list[list[float]]:
    readings = encoder.read([prose.text for pair in pairs for prose in pair[:2]])
    both = zip(pairs, readings[::2], readings[1::2], strict=True)
    return [
        evidence(pair.source, pair.text, ours, theirs, length_ratio(*pair.languages)) for pair, ours, theirs in both
    ]


def fitted_head(labels: Sequence[str], figures: Sequence[Sequence[float]]) -> dict[str, Floats]:
    """Right and wrong texts weigh the same in all."""
    torch.manual_seed(0)
    counts = Counter(labels)
    weights = torch.tensor([_SHARES.get(label, 1.0) / counts[label] for label in labels])
    is_right = torch.tensor([float(label == "right") for label in labels])
    inputs = torch.tensor(figures)
    mean, spread = inputs.mean(0), inputs.std(0) + 1e-6
    first, second = torch.nn.Linear(inputs.shape[1], _WIDTH), torch.nn.Linear(_WIDTH, 1)
    optimizer = torch.optim.AdamW([*first.parameters(), *second.parameters()], 0.01, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, _STEPS)
    for _ in range(_STEPS):
        odds = second(first((inputs - mean) / spread).tanh())[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, is_right, weights, reduction="sum")
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
    matrix = first.weight / spread
    tensors = {
        "first": matrix,
        "first_bias": first.bias - matrix @ mean,
        "second": second.weight[0],
        "second_bias": second.bias,
    }
    return {name: np.ascontiguousarray(tensor.detach().numpy()) for name, tensor in tensors.items()}
