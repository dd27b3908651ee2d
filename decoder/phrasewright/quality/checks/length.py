"""How long a text is: beside its limit, and beside its source."""

from collections.abc import Iterator

from phrasewright.language.lengths import length_ratio
from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.prose import VALUE, Prose

_SHORTEST_FOR_A_RATIO = 24  # characters of the source
_LEAST_RATIO = 0.3
_MOST_RATIO = 2.4
_SLACK = 28  # characters
_SHORTEST_SENTENCE = 12  # characters; a shorter one is easily part of its neighbour
_CUT_SENTENCE = 0.6  # of the length that it should have


@kind("length", "it has {added} characters, and its limit is {lost}")
def over_its_limit(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if 0 < context.max_length < len(text.text):
        yield Evidence([str(context.max_length)], [str(len(text.text))], target=(context.max_length, len(text.text)))


@kind("empty", "it is empty")
def empty(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if source.prose.words and not any(map(str.isalnum, text.prose.text)) and VALUE not in text.prose.text:
        yield Evidence()


@kind("too long", "it is far longer than the source")
def far_longer(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if text.prose.size > _MOST_RATIO * expected_size(source.prose, context) + _SLACK:
        yield Evidence()


@kind("cut short", "it is cut short, or lacks a sentence")
def cut_short(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if source.prose.size < _SHORTEST_FOR_A_RATIO:
        return
    share = text.prose.size / expected_size(source.prose, context)
    if share < _LEAST_RATIO or (rules_of(context.language).has_full_stop and _ends_early(source, text, context, share)):
        yield Evidence(target=(len(text.text) - 1, len(text.text)))


def expected_size(prose: Prose, context: Context) -> float:
    return prose.size * length_ratio(context.source_language, context.language)


def _ends_early(source: Analysis, text: Analysis, context: Context, share: float) -> bool:
    wanted = [each for each in source.sentences(context.source_language) if each.size >= _SHORTEST_SENTENCE]
    found = text.sentences(context.language)
    if not wanted or not found:
        return False
    if len(found) < len(wanted):
        # Translators join sentences, so the length must also be nearer to what it would be without one.
        shortest = min(sentence.size for sentence in wanted) / source.prose.size
        return share < min(1 - 0.7 * max(shortest, wanted[-1].size / source.prose.size), 0.72)
    stops_in_a_sentence = source.final_mark in (".", "?", "!") and text.final_mark == ""
    is_comparable = len(found) == len(wanted) and wanted[-1].size >= _SHORTEST_FOR_A_RATIO
    return stops_in_a_sentence and is_comparable and found[-1].size < _CUT_SENTENCE * expected_size(wanted[-1], context)
