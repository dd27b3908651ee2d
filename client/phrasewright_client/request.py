"""All that a caller may choose for a run of segments. It goes unchanged from a command or a call to the search."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from phrasewright_client.segments import Formality, OptionSources

DEFAULT_BEAM = 4


def split_formality(language: str) -> tuple[str, Formality | None]:
    """`de-informal`, `de_informal` and `de@informal` are all German with du."""
    named = re.fullmatch(r"(?i)(.+)[-_@]((?:in)?formal)", language) if isinstance(language, str) else None
    return (named[1], cast(Formality, named[2].lower())) if named else (language, None)


def with_script_subtag(language: str) -> str:
    """gettext's `sr@latin` is `sr-Latn`, and `sr_RS@latin` is `sr-Latn-RS`."""
    named = re.fullmatch(r"(?i)([a-z]+)(?:[-_](\w+))?@(latin|cyrillic)", language)
    if not named:
        return language
    script = "Latn" if named[3].lower() == "latin" else "Cyrl"
    return "-".join(filter(None, (named[1], script, named[2])))


@dataclass(frozen=True)
class Reading:
    """A caller's own rules for tags and sentences, as DeepL's API lets one give them. Tag names are in lower case."""

    ignored: frozenset[str] = frozenset()  # copied with their content
    splitting: frozenset[str] = frozenset()
    non_splitting: frozenset[str] = frozenset()
    detects_outline: bool = False  # elements with no text between them are blocks
    sentences: Literal["usual", "one", "every line", "punctuation"] = "usual"


USUAL = Reading()


@dataclass(frozen=True)
class Request:
    to: str
    source: str | None = None
    model: str | None = None  # a name on a server
    glossary: str | None = None  # likewise
    beam: int = DEFAULT_BEAM
    options: OptionSources = "model"
    plans: int = 0
    plan: str = ""  # for segments that have none of their own
    formality: Formality | None = None  # likewise
    syntax: str = ""  # likewise
    reading: Reading = USUAL
    variant: str = ""  # the target as it was asked for, once `to` is a model's own code

    def __post_init__(self) -> None:
        to, named = split_formality(self.to)
        object.__setattr__(self, "to", with_script_subtag(to) if isinstance(to, str) else to)
        object.__setattr__(self, "formality", self.formality or named)

    def fingerprint(self, patterns: Sequence[str] = (), identifiers: bool = True) -> str:
        """Return a digest of the request and of the translator's own two settings.

        Journals' keys hold it, so a new field counts only when it is set.
        """
        first = [self.to, self.source, self.beam, self.options, list(patterns) or None, not identifiers, self.glossary]
        planned = [self.plans, self.plan] if self.plans or self.plan else []
        later = {
            name: value for name, value in vars(self).items() if name not in _FIRST and value != getattr(Request, name)
        }
        return "".join(repr(part) for part in (first, planned, later) if part)


_FIRST = ("to", "source", "model", "glossary", "beam", "options", "plans", "plan")
