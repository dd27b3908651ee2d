"""What goes into a translation and what comes out, for the embedded translator and the gRPC client alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Markup = Literal["text", "html", "xml"]
OptionSources = Literal["model", "table", "both"]
Formality = Literal["formal", "informal"]
LinkKind = Literal["phrase", "term", "placeholder", "copy", "insertion", "omission"]
DraftOutcome = Literal["", "kept", "repaired", "dropped", "unavailable"]
Term = tuple[str, str] | tuple[str, str, Literal["exact", "forbidden"]]


class Hint(NamedTuple):
    """A word that people have used for some of a segment's words. The search leans towards it."""

    source: str  # those words, with spaces between them
    target: str
    weight: float = 1.0  # from 0 to 1
    after: tuple[str, ...] = ()  # the words that it followed, with "" for a text's start


@dataclass(frozen=True)
class Segment:
    """A string to translate. `terms` apply to it alone: (source, target), or with "exact" or "forbidden" too.

    A stand-in is a placeholder's offset and what the model sees in its place, such as "1" for a singular.
    `plan` forces a structure, as a `Translation` names it. `formality` and `syntax` go before the call's.
    `protected` spans are copied. `example` is the translation of a similar text, whose wording is followed.
    With that text as `example_source`, no word is borrowed for what only it says.
    `draft` is a translation from elsewhere, which is kept, repaired or dropped. `key`, `note` and `neighbours` are
    shown to a language model that is asked for one. `max_length` is in characters.
    """

    text: str
    markup: Markup = "text"
    terms: Sequence[Term] = ()
    stand_ins: Sequence[tuple[int, str]] = ()
    plan: str = ""
    formality: str = ""
    syntax: str = ""
    protected: Sequence[tuple[int, int]] = ()
    example: str = ""
    example_source: str = ""
    draft: str = ""
    key: str = ""
    note: str = ""
    neighbours: Sequence[str] = ()
    max_length: int = 0
    hints: Sequence[Hint] = ()
    examples: Sequence[tuple[str, str]] = ()  # sources and translations for a language model; not sent over gRPC


@dataclass(frozen=True)
class Link:
    """Half-open spans, in code points of input and output. An insertion has no source, an omission no target."""

    source: tuple[int, int] | None
    target: tuple[int, int] | None
    kind: LinkKind


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    alignment: tuple[Link, ...]
    warnings: tuple[str, ...]
    plan: str = ""  # if it was planned: each sentence's codes, such as "3-1"
    alternatives: tuple["Translation", ...] = ()  # if plans were asked for: best first, so beginning with this one
    confidence: float | None = None  # from 0 to 1, by the default model or by the judge
    draft: DraftOutcome = ""  # "unavailable" if the endpoint gave none
    draft_reason: str = ""  # why it was not kept
    draft_tokens: int = 0  # that the endpoint counted

    @property
    def is_drafted(self) -> bool:
        return self.draft in ("kept", "repaired")


@dataclass(frozen=True)
class Model:
    name: str
    languages: tuple[tuple[str, str], ...]  # (source, target)
    fingerprint: str
    tables: str = ""  # changes whenever its phrase tables do


@dataclass(frozen=True)
class Catalog:
    """What a server offers."""

    models: tuple[Model, ...]
    glossaries: tuple[str, ...]
    glossary_revisions: Mapping[str, str] = field(
        default_factory=dict, hash=False
    )  # by name or id; it changes with the terms
    drafts: str = ""  # changes with its settings for drafts. Empty if it fetches none for this caller.
