"""Checks of one translation against its source. Each gives what is wrong, or nothing. None needs a model."""

import re
import unicodedata
from collections.abc import Callable

from phrasewright.files.formats.document import Unit
from phrasewright.jobs.sync.record.digests import links_of, written_numbers
from phrasewright.language.codes import base_language
from phrasewright.language.scripts import ascii_marks
from phrasewright.language.table import rules_of

_DIGIT = re.compile(r"\d")
_MOST_SPELLED_OUT = 20
_CONVERTED = re.compile(r"(?i)\d ?(?:cups?|oz|lbs?|inch(?:es)?|miles?|feet|°F)\b|\b(?:60 minutes|24 hours)")
_NO_QUANTITY = re.compile(
    r"(?i)\b[a-z]+\d\w*|\b\d+(?:fa|d|st|nd|rd|th|k)\b|\d+(?::\d\d)? ?[ap]m\b|[{\[][\d,* ]+[}\]]|=\d+"
)
_CLOSING = re.compile(r"(?:</[\w:]+>|\]\]>|[\s*_\u200b-\u200f\u202a-\u202e])+\Z")
_NO_REAL_QUESTION = re.compile(
    r"(?i)\b(?:please|(?:could|would) you(?! like)|(?:this|it) (?:will|cannot))\b[^.?]*\?\s*$"
)
_MARKS = {"?": "a question mark", ":": "a colon", "…": "an ellipsis", ".": "a full stop"}
_LEAST_WORDS_OF_A_SENTENCE = 4


def too_long(unit: Unit, text: str, to: str) -> str:
    if 0 < unit.max_length < len(text):
        return f"it has {len(text)} characters, and its limit is {unit.max_length}"
    return ""


def other_number(unit: Unit, text: str, to: str) -> str:
    """A small number may be spelled out, and a word may become a number."""
    source = unit.segment.text
    if not _DIGIT.search(source) or unit.plural_form is not None:
        return ""
    wanted = _numbers(_NO_QUANTITY.sub(" ", source))
    found = _numbers(text)
    digits = "".join(found)
    lost = {
        spelled for value, spelled in wanted.items() if value not in found and not (len(value) > 3 and value in digits)
    }
    gained = {spelled for value, spelled in found.items() if value not in _numbers(source)}
    if not lost or _CONVERTED.search(source) or all(re.search(r"\d\D?000$", number) for number in lost):
        return ""  # thousands are often written "100 mil"
    if gained:
        return f"the source has {_listed(lost)}, and the translation {_listed(gained)}"
    lost = {number for number in lost if not (number.isdecimal() and int(number[:9]) <= _MOST_SPELLED_OUT)}
    return f"it lacks the number {_listed(lost)}" if lost else ""


def _numbers(text: str) -> dict[str, str]:
    """Each as it is written, by its digits in ASCII."""
    found = {}
    for number in written_numbers(text):
        value = "".join(str(unicodedata.digit(each)) for each in _DIGIT.findall(number))
        found[value.lstrip("0") or "0"] = number
    return found


def _listed(items: set[str]) -> str:
    return ", ".join(sorted(items)[:3])[:200]


def other_link(unit: Unit, text: str, to: str) -> str:
    """A link may lead to the same page in the reader's language."""
    source = unit.segment.text
    if "://" not in source and "mailto:" not in source:
        return ""
    own = base_language(to)
    lost = {link for link in links_of(source) if ":" in link and link.rstrip("/") not in text}
    is_localized = any(
        re.search(rf"(?i)[/.=]{own}(?:[-_]\w+)?(?:[/.]|$)", link) for link in links_of(text) - links_of(source)
    )
    return f"it lacks the link {_listed(lost)}" if lost and not is_localized else ""


def other_final_mark(unit: Unit, text: str, to: str) -> str:
    """An exclamation mark is a matter of tone, and a stop after a short label may end an abbreviation."""
    source = unit.segment.text
    if source[-1:] == text[-1:] or (source[-1:].isalnum() and text[-1:].isalnum()):
        return ""
    marks = rules_of(to).marks
    wanted = _final_mark(source)
    found = _final_mark(text)
    if wanted is None or found is None or wanted == found or found == marks.get(wanted) or "!" in (wanted, found):
        return ""
    # A label may well become a question, or gain a colon.
    if wanted not in _MARKS or found not in (*_MARKS, ""):
        return ""
    is_a_sentence = len(source.split()) >= _LEAST_WORDS_OF_A_SENTENCE and not source.endswith("etc.")
    if wanted == "." and not found and not is_a_sentence:
        return ""
    if wanted == "?" and _NO_REAL_QUESTION.search(source):
        return ""
    if found and ":" in (wanted, found) and "?" not in (wanted, found):
        return ""  # a sentence may lead on to what follows in several ways
    if "…" in (wanted, found) and all(re.search(r"…|\.\.\.", each) for each in (source, text)):
        return ""  # word order has moved it
    if wanted == "?" and not rules_of(to).needs_question_mark:
        return ""
    if not found:
        return f"the source ends with {_MARKS[wanted]}, and the translation does not"
    return f"it ends with {_MARKS[found]}, and the source with {_MARKS[wanted]}"


def _final_mark(text: str) -> str | None:
    """Empty after a word. None after a variable, a quote or a bracket, which languages order in different ways."""
    ending = ascii_marks(_CLOSING.sub("", text[-100:]))
    if ending.endswith(("..", "…", "⋯")):
        return "…"
    last = ending[-1:]
    if last and last in ".?:!;":
        return last
    is_word = bool(last) and unicodedata.category(last)[0] in "LM" and not re.search(r"[%:$@]\S*\Z", ending)
    return "" if is_word else None


COMPARISONS: dict[str, Callable[[Unit, str, str], str]] = {
    "length": too_long,
    "number": other_number,
    "link": other_link,
    "final-mark": other_final_mark,
}
