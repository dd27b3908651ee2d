"""What a check is given, and what it finds."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from phrasewright.quality.analysis import Analysis
from phrasewright.text.atoms import Atom
from phrasewright.text.edits import Span
from phrasewright_client.segments import Link

# How many numbers a plural form serves. One for a few may spell its number out.
Form = Literal["none", "few", "many"]


@dataclass(slots=True)
class Context:
    """All that a check may know beside the two texts. A check that lacks what it needs finds nothing."""

    source_language: str = "en"
    language: str = ""
    form: Form | None = None  # if the text is one form of a plural that its file keeps apart
    general_source: Analysis | None = None  # that plural's form for many, which has all the variables
    max_length: int = 0
    terms: Sequence[Atom] = ()  # the glossary's, as they occur in the source
    forbidden: Sequence[str] = ()
    literals: Sequence[str] = ()  # parts of the source that must be copied, such as a path
    alignment: Sequence[Link] = ()
    checks_words: bool = False  # whether a word list may be loaded, which takes a second
    known_words: Collection[str] = ()  # in lower case; people have written them
    earlier_source: Analysis | None = None  # that the text was written for
    is_edited: bool = False  # since that source


class Evidence(NamedTuple):
    lost: Sequence[str] = ()  # what the source has, and the text has not
    added: Sequence[str] = ()
    source: Span | None = None
    target: Span | None = None


Check = Callable[[Analysis, Analysis, Context], Iterable[Evidence]]


@dataclass(frozen=True, eq=False)
class Kind:
    name: str  # as reports and settings have it; related kinds may share one
    wordings: Sequence[str]  # with {lost} and {added}; the first whose fields have a value is used
    check: Check


def kind(name: str, *wordings: str) -> Callable[[Check], Kind]:
    """Make a kind of finding from the function that looks for it."""
    return lambda check: Kind(name, wordings, check)


class Finding(NamedTuple):
    kind: Kind
    evidence: Evidence
    is_refused: bool  # or else it is only warned of
