"""Trains the code learner, and reports how its codes are used."""

import logging
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from phrasewright.errors import InputError
from phrasewright.search.planning import plan_name
from phrasewright.text.read.words import word_tokens
from phrasewright_export.planning.network import IGNORED, Coder, Reconstructor
from phrasewright_export.planning.structure import Structure

log = logging.getLogger("phrasewright")

Sample = tuple[str, Structure]  # a source, and its translation's structure

_BATCH = 64
_SORTED_TOGETHER = 50 * _BATCH
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 2, 150, 10_000
_RATE = 3e-3
_SOURCE_WORDS, _LONGEST_SOURCE = 5000, 60
# Against collapse: a reward for the information that the plans carry.
_BALANCE = 0.5
_MOST_IN_ONE_PLAN = 0.95


@dataclass(frozen=True)
class CodeSettings:
    length: int = 2
    values: int = 4
    reach: int = 40


@dataclass(frozen=True)
class CodeUsage:
    plan: str
    share: float
    commonest: list[str]  # structures


@dataclass(frozen=True)
class CodeReport:
    reconstructed: float  # the share of held-out structures that come back whole from their source and plan
    bits: float  # the entropy of the plans
    plans: list[CodeUsage]

    def table(self) -> str:
        rows = [f"{usage.plan:8}{usage.share:6.1%}   {'  |  '.join(usage.commonest)}" for usage in self.plans]
        summary = f"{self.bits:.2f} bits; {self.reconstructed:.1%} of held-out structures reconstructed"
        return "\n".join([summary, "plan     share   commonest structures", *rows, ""])


class SourceWords:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = Counter(word for text in texts for word in word_tokens(text.lower()))
        common = [word for word, count in counts.most_common(_SOURCE_WORDS) if count > 1]
        self._ids = {word: index for index, word in enumerate(common, 1)}

    def __len__(self) -> int:
        return len(self._ids) + 1

    def ids(self, text: str) -> list[int]:
        """Backwards, as the tags are read, so that the sentence's start is freshest in the LSTM's state."""
        return [self._ids.get(word, 0) for word in word_tokens(text.lower())[:_LONGEST_SOURCE]][::-1] or [0]


def learn_codes(
    samples: Sequence[Sample], held_out: Sequence[Sample], settings: CodeSettings, seed: int = 1
) -> tuple[Coder, CodeReport]:
    if len({structure for _, structure in samples}) < 2:
        raise InputError("every target has the same structure tags, so there is nothing to plan")
    torch.manual_seed(seed)
    words = SourceWords([source for source, _ in samples])
    coder = Coder(settings.length, settings.values, settings.reach)
    reconstructor = Reconstructor(coder, len(words))
    _fit(coder, reconstructor, [(words.ids(source), structure) for source, structure in samples], seed)
    coder.half().float()  # as it will be stored
    report = _report(coder, samples, _reconstructed(coder, reconstructor, words, held_out))
    if report.plans[0].share > _MOST_IN_ONE_PLAN:
        raise InputError(
            f"the codes collapsed: plan {report.plans[0].plan} took {report.plans[0].share:.0%} of the pairs; "
            "the targets' structures vary too little, or another --seed is needed"
        )
    log.info(
        "Plans: %d of %d in use, %.1f bits; %.0f%% of held-out structures reconstructed",
        *(len(report.plans), settings.values**settings.length, report.bits, 100 * report.reconstructed),
    )
    return coder, report


def batches_by_length(lengths: Sequence[int], size: int, sampler: random.Random) -> Iterator[list[int]]:
    """Without end."""
    while True:
        order, batches = sampler.sample(range(len(lengths)), len(lengths)), list[list[int]]()
        for start in range(0, len(order), _SORTED_TOGETHER):
            pool = sorted(order[start : start + _SORTED_TOGETHER], key=lengths.__getitem__)
            batches += [pool[first : first + size] for first in range(0, len(pool), size)]
        yield from sampler.sample(batches, len(batches))


def _fit(coder: Coder, reconstructor: Reconstructor, samples: list[tuple[list[int], Structure]], seed: int) -> None:
    steps = min(max(_EPOCHS * len(samples) // _BATCH, _LEAST_STEPS), _MOST_STEPS)
    parameters = [*coder.parameters(), *reconstructor.parameters()]
    optimizer = torch.optim.Adam(parameters, fused=True)
    batches = batches_by_length([len(source) for source, _ in samples], _BATCH, random.Random(seed))
    for step in tqdm(range(steps), "Learning the codes", unit=" steps", leave=False, disable=None):
        sources, structures = zip(*(samples[index] for index in next(batches)), strict=True)
        logits = coder(structures)
        codes = functional.gumbel_softmax(logits, hard=True)
        predicted, labels = reconstructor(sources, codes, list(map(coder.ids, structures)))
        loss = functional.cross_entropy(predicted.flatten(0, 1), labels.flatten(), reduction="sum") / len(sources)
        optimizer.zero_grad()
        torch.autograd.backward(loss - _BALANCE * _information(logits.softmax(dim=2)))
        torch.nn.utils.clip_grad_norm_(parameters, 2.0)
        optimizer.param_groups[0]["lr"] = _RATE * min(1, 2 * (1 - step / steps))
        optimizer.step()


def _information(shares: Tensor) -> Tensor:
    """Return the mutual information of sample and plan within a batch [B, N, K].

    Codes that repeat each other add none.
    """
    plans = shares[:, 0]
    for code in shares.unbind(dim=1)[1:]:
        plans = (plans[:, :, None] * code[:, None]).flatten(1)
    return _entropy(plans.mean(dim=0)) - _entropy(shares) / len(shares)


def _entropy(shares: Tensor) -> Tensor:
    return -(shares * (shares + 1e-9).log()).sum()


@torch.no_grad()
def _reconstructed(coder: Coder, reconstructor: Reconstructor, words: SourceWords, samples: Sequence[Sample]) -> float:
    reconstructor.eval()
    whole = 0
    for start in range(0, len(samples), _BATCH):
        sources, structures = zip(*samples[start : start + _BATCH], strict=True)
        codes = functional.one_hot(coder(structures).argmax(dim=2), coder.values).float()
        predicted, labels = reconstructor(list(map(words.ids, sources)), codes, list(map(coder.ids, structures)))
        whole += int(((predicted.argmax(dim=2) == labels) | (labels == IGNORED)).all(dim=1).sum())
    return whole / len(samples)


def _report(coder: Coder, samples: Sequence[Sample], reconstructed: float) -> CodeReport:
    structures = [structure[: coder.reach] for _, structure in samples]
    by_plan = defaultdict[str, Counter[str]](Counter)
    for plan, structure in zip(coder.plans(structures), structures, strict=True):
        by_plan[plan_name(plan)][" ".join(structure)] += 1
    plans = [
        CodeUsage(plan=name, share=counts.total() / len(samples), commonest=[text for text, _ in counts.most_common(3)])
        for name, counts in by_plan.items()
    ]
    plans.sort(key=lambda usage: -usage.share)
    return CodeReport(reconstructed=reconstructed, bits=-sum(u.share * math.log2(u.share) for u in plans), plans=plans)
