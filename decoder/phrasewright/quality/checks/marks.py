"""Punctuation: brackets, and the mark at the end."""

import re
import unicodedata
from collections.abc import Iterator

from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.prose import Word

_BRACKET = re.compile(r"[()\[\]（）［］]")
_OPENING = {")": "(", "]": "["}
_NO_BRACKET = re.compile(r"(?:^|[\n:.;,] ?)\w[)）](?= ?\w)|[:;؛]-?[()]")  # a list's "1)", or a smiley
_MARKS = {"?": "a question mark", ":": "a colon", "…": "an ellipsis", ".": "a full stop"}
_LEAST_WORDS_OF_A_SENTENCE = 4


@kind("bracket", "its bracket {added} has no partner")
def unpaired_bracket(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if _BRACKET.search(text.text) and (alone := _unpaired(text)) and not _unpaired(source):
        yield Evidence(added=[alone[0].text], target=alone[0].span)


@kind(
    "final-mark",
    "it ends with {added}, and the source with {lost}",
    "the source ends with {lost}, and the translation does not",
)
def other_final_mark(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """An exclamation mark is a matter of tone, and a label may well become a question or gain a colon."""
    if source.text[-1:] == text.text[-1:] or source.text[-1:].isalnum():
        return
    rules = rules_of(context.language)
    wanted, found = source.final_mark, text.final_mark
    if (
        wanted not in _MARKS
        or found is None
        or found not in ("", *_MARKS)
        or found in (wanted, rules.marks.get(wanted))
    ):
        return
    # A stop after a short label may end an abbreviation.
    if (
        wanted == "."
        and not found
        and (len(source.prose.words) < _LEAST_WORDS_OF_A_SENTENCE or not rules.has_full_stop)
    ):
        return
    if found and ":" in (wanted, found) and "?" not in (wanted, found):
        return  # a sentence may lead on to what follows in several ways
    if "…" in (wanted, found) and all(re.search(r"…|\.\.\.", each.text) for each in (source, text)):
        return  # word order has moved it
    if wanted == "?" and (
        not rules.needs_question_mark or (rules.question_within and rules.question_within in text.text)
    ):
        return
    yield Evidence([_MARKS[wanted]], [_MARKS[found]] if found else [])


def _unpaired(message: Analysis) -> list[Word]:
    prose = message.prose
    unclosed: list[Word] = []
    unopened = []
    for bracket in prose.find(_BRACKET):
        sign = unicodedata.normalize("NFKC", bracket.text)
        if sign not in _OPENING:
            unclosed.append(bracket._replace(text=sign))
        elif unclosed and unclosed[-1].text == _OPENING[sign]:
            unclosed.pop()
        else:
            unopened.append(bracket)
    excused = {word.span[1] for word in prose.find(_NO_BRACKET)}
    return [bracket for bracket in (*unopened, *unclosed) if bracket.span[1] not in excused]
