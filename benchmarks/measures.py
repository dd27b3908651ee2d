"""Measures of tags, terms and placeholders. They share no code with the product that they judge."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

_TAG = re.compile(r"<[^>]+>")
_PLACEHOLDER = re.compile(r"%(?:\d+\$)?(?:@|l{0,2}[dsuf])|\$?\{\w*\}")


def without_tags(text: str) -> str:
    return html.unescape(_TAG.sub("", text))


def _tree(text: str) -> ElementTree.Element:
    return ElementTree.fromstring(f"<segment>{text}</segment>")


def _nesting(element: ElementTree.Element) -> tuple[object, ...]:
    return element.tag, sorted(element.attrib.items()), sorted(map(_nesting, element), key=repr)


def tags_intact(source: str, output: str) -> bool:
    """The same tags byte for byte, nested alike; siblings may change places."""
    try:
        nested_alike = _nesting(_tree(source)) == _nesting(_tree(output))
    except ElementTree.ParseError:
        return False
    return nested_alike and Counter(_TAG.findall(source)) == Counter(_TAG.findall(output))


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    for element in list(_tree(text).iter())[1:]:
        yield element.tag, " ".join("".join(element.itertext()).split())


def count_words(words: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(words)}(?!\w)", text))


def tag_placement(reference: str, output: str) -> list[bool]:
    """A verdict for each pair of the reference whose words occur exactly once in the output."""
    plain_reference, plain_output = (" ".join(without_tags(text).split()) for text in (reference, output))
    ours = set(_pairs(output))
    return [
        (name, words) in ours
        for name, words in _pairs(reference)
        if words and words != plain_reference and count_words(words, plain_output) == 1
    ]


def term_use(source: str, terms: Sequence[tuple[str, str]], reference: str, output: str) -> list[tuple[bool, bool]]:
    """For each term: whether it is used, and whether more often than in both the source and the reference."""
    verdicts = []
    for term, target in terms:
        used = count_words(target.lower(), output.lower())
        allowed = max(count_words(term.lower(), source.lower()), count_words(target.lower(), reference.lower()))
        verdicts.append((used > 0, used > allowed))
    return verdicts


def placeholders_kept(source: str, output: str) -> list[bool]:
    wanted, found = Counter(_PLACEHOLDER.findall(source)), Counter(_PLACEHOLDER.findall(output))
    return [found[placeholder] == wanted[placeholder] for placeholder in wanted.elements()]
