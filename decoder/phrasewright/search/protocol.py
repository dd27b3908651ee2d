"""All that the search knows of a model: a running batch of sentences that advances by one token a step.

R is the number of rows (hypotheses), S of sentences, N of joining sentences and L the padded source length.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]

# The two kinds of attention in a reply.
LINK = 0  # where the token just fed in came from
AHEAD = 1  # what the next token will translate


@dataclass(frozen=True)
class StepRequest:
    """This step's sentences are those kept, then those joining. Rows are grouped by sentence, in that order."""

    kept: Sequence[int]  # indices into the previous step's sentences
    joining: Sequence[Sequence[int]]  # source token ids
    row_counts: Ints  # [S]
    tokens: Ints  # [R] each row's newest token
    parents: Ints  # [R] rows of the previous step; ignored at position 0
    positions: Ints  # [R] how many tokens each row has fed in before this one
    wanted: Ints  # [R, W] token ids to score
    top: int  # how many of the best next tokens to return


@dataclass(frozen=True)
class StepReply:
    top_tokens: Ints  # [R, top], best first
    top_scores: Floats  # [R, top] log-probabilities
    wanted_scores: Floats  # [R, W or more]
    attention: Floats  # [R, 2, L]
    empty: Floats | None  # [N, L] each joining source token's probability of having no translation


class Batching(NamedTuple):
    """How an engine is best fed."""

    tokens: int  # of the sources in a batch
    pads: bool = True  # its sentences to one length

    @classmethod
    def padded(cls, precision: str) -> "Batching":
        """A float16 bundle is for a GPU. On a CPU, a larger batch loses more to padding than it gains."""
        return cls(8000 if precision == "float16" else 600)


class Decoding(Protocol):
    """One running batch. The key/value caches live behind it."""

    def step(self, request: StepRequest) -> StepReply: ...

    def close(self) -> None: ...


class Engine(Protocol):
    def open(self) -> Decoding: ...


class Forms(Protocol):
    """The words that count as a term's target, and the starts of such words."""

    def is_inflected(self, word: str) -> bool: ...

    def rest_of_compound(self, word: str) -> str:
        """The word with a bar in the target's place, or "" if the target is no part of it."""

    def may_become_inflected(self, start: str) -> bool: ...

    def may_become_compound(self, start: str) -> bool: ...
