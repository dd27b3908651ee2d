"""Numbers. One may be grouped otherwise, spelled out, or written with a word for its thousands."""

import re
from collections.abc import Iterator, Sequence

from phrasewright.language.numerals import magnitudes, spelled_out
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.numbers import Number

_ALWAYS_SPELLABLE = 20  # small numbers also hide in words such as "zweistufig", and inflect
_RANGE = re.compile(r"(\d+) ?[-–] ?(\d+)")
_ENDING = 2  # letters that inflection may change


@kind("number", "the source has the number {lost}, and the translation has {added}", "it lacks the number {lost}")
def differ(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    # The form for one may say "1" where the form for many has a variable.
    if not source.numbers or context.form:
        return
    wanted = _values(source.numbers, context.source_language)
    found = _values(text.numbers, context.language)
    lost = [
        each for each in source.numbers if not each.is_in_a_name and not _is_among(each, found, context.source_language)
    ]
    added = [each for each in text.numbers if not _is_among(each, wanted, context.language)]
    if not added:
        lost = [each for each in lost if not _may_be_in_words(each, text, context.language)]
    if lost:
        yield Evidence(_spelled(lost), _spelled(added), lost[0].span, added[0].span if added else None)


@kind("number", "the range {lost} has lost its dash")
def range_without_dash(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for found in _RANGE.finditer(source.prose.text) if len(source.numbers) > 1 else ():
        if damaged := text.prose.find(re.compile(rf"(?<!\d){found[1]}\s*{found[2]}(?!\d)")):
            is_in_the_source_too = damaged[0].text in source.prose.text
            if not is_in_the_source_too:
                yield Evidence([found[0]], source=source.prose.span(*found.span()), target=damaged[0].span)


def _values(numbers: Sequence[Number], language: str) -> set[str]:
    return {value for number in numbers for value in (*_readings(number, language), *_parts(number))}


def _parts(number: Number) -> tuple[str, ...]:
    """A date may be written in another order. The groups of a large number are no numbers by themselves."""
    is_grouped = all(len(group) == 3 for group in re.split(r"\D", number.written)[1:])
    return () if is_grouped else number.parts


def _readings(number: Number, language: str) -> Iterator[str]:
    is_a_decimal = len(number.parts) == 2 and bool(_parts(number))
    yield ".".join(number.parts) if is_a_decimal else number.value  # 1.5 is not 15
    if number.is_on_12_hour_clock:
        hour = int(number.parts[0]) % 12
        yield from (str(hour), str(hour + 12), str(hour + 24))
    words = magnitudes(language) if number.following and language else {}
    for word in (word for word in words if number.following.startswith(word[: max(len(word) - _ENDING, 3)])):
        decimals = len(number.written.replace(",", ".").rpartition(".")[2]) if _parts(number) else 0
        yield number.value + "0" * (words[word] - decimals)


def _is_among(number: Number, values: set[str], language: str) -> bool:
    has_all_parts = len(number.parts) > 1 and values.issuperset(number.parts)
    return has_all_parts or not values.isdisjoint(_readings(number, language))


def _may_be_in_words(number: Number, text: Analysis, language: str) -> bool:
    if number.touches_letters or (number.written.isdecimal() and int(number.value) <= _ALWAYS_SPELLABLE):
        return True
    letters = "".join(filter(str.isalpha, text.prose.text.lower()))
    spellings = ("".join(filter(str.isalpha, each)) for each in spelled_out(int(number.value), language))
    return any(each[: max(len(each) - _ENDING, 3)] in letters for each in spellings)


def _spelled(numbers: Sequence[Number]) -> list[str]:
    return sorted({number.written[:60] for number in numbers})[:3]
