"""Measures of tags, terms and placeholders. They share no parser with the translator that they judge."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phrasewright.language.scripts import is_unspaced
from phrasewright.text.entities import unescape
from phrasewright_client.segments import Term

_SHORTEST_MEMBER = 4
TAG = re.compile(r"""<(/?)([^\W\d][\w:.-]*)(?:"[^"<>]*"|'[^'<>]*'|[^<>])*+>""")
_PLACEHOLDER = re.compile(r"%(?:\d+\$)?(?:@|l{0,2}[dsuf])|\$?\{\w*\}")


def without_tags(text: str) -> str:
    return unescape(TAG.sub("", text))


def _pairs(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Opening and closing tags that nest properly. Any other tag stands alone."""
    stack: list[re.Match[str]] = []
    for tag in TAG.finditer(text):
        if not tag[1] and not tag[0].endswith("/>"):
            stack.append(tag)
        elif tag[1] and tag[2] in (names := [opening[2] for opening in stack]):
            del stack[len(names) - names[::-1].index(tag[2]) :]
            yield stack.pop(), tag


def _nesting(text: str) -> Counter[tuple[str, ...]]:
    """Return each tag, after the opening tags of the pairs around it."""
    pairs = sorted(_pairs(text), key=lambda pair: pair[0].start())
    return Counter(
        (*(opening[0] for opening, closing in pairs if opening.start() < tag.start() <= closing.start()), tag[0])
        for tag in TAG.finditer(text)
    )


def tags_intact(source: str, output: str) -> bool:
    """Return the same tags byte for byte, nested alike; siblings may change places."""
    return _nesting(source) == _nesting(output)


def _wrapped(text: str) -> Iterator[tuple[str, str]]:
    for opening, closing in _pairs(text):
        yield opening[2], " ".join(without_tags(text[opening.end() : closing.start()]).split())


def count_words(words: str, text: str) -> int:
    before, after = ("" if is_unspaced(edge) else r"\w" for edge in (words[:1], words[-1:]))
    return len(re.findall(f"{before and f'(?<!{before})'}{re.escape(words)}{after and f'(?!{after})'}", text))


def tag_placement(reference: str, output: str) -> list[bool]:
    """Return a verdict for each pair of the reference whose words occur exactly once in the output."""
    plain_reference, plain_output = (" ".join(without_tags(text).split()) for text in (reference, output))
    ours = set(_wrapped(output))
    return [
        (name, words) in ours
        for name, words in _wrapped(reference)
        if words and words != plain_reference and count_words(words, plain_output) == 1
    ]


def _count_forms(target: str, text: str) -> int:
    """Count a word with any ending, and within a compound.

    A short target could be inside a word by chance, so it must be at an edge.
    """
    if len(target) >= _SHORTEST_MEMBER or is_unspaced(target[:1]):
        return text.count(target)
    return len(re.findall(rf"(?<!\w){re.escape(target)}|{re.escape(target)}(?!\w)", text))


class TermUse(NamedTuple):
    used: bool  # in any form, unless the entry is marked exact
    verbatim: bool  # as whole words
    repeated: bool  # more often than in the source and in the reference


def term_use(source: str, terms: Sequence[Term], reference: str, output: str) -> list[TermUse]:
    """Return a verdict for each source term."""
    targets: dict[str, set[str]] = {}
    terms = [term for term in terms if "forbidden" not in term[2:]]
    for term in terms:
        targets.setdefault(term[0].lower(), set()).add(term[1].lower())
    exact = {term[0].lower() for term in terms if len(term) == 3}
    source, reference, output = source.lower(), reference.lower(), output.lower()
    verdicts = []
    for words, choices in targets.items():
        count = count_words if words in exact else _count_forms
        used, referred = (sum(count(choice, text) for choice in choices) for text in (output, reference))
        verbatim = any(count_words(choice, output) for choice in choices)
        verdicts.append(TermUse(used > 0 or verbatim, verbatim, used > max(count(words, source), referred)))
    return verdicts


def placeholders_kept(source: str, output: str) -> list[bool]:
    wanted, found = Counter(_PLACEHOLDER.findall(source)), Counter(_PLACEHOLDER.findall(output))
    return [found[placeholder] == wanted[placeholder] for placeholder in wanted.elements()]
