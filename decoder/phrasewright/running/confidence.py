"""How sure a translation is: the search's own evidence, weighed by a logistic model that `calibrate` fits."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from phrasewright.text.atoms import Kind
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.read.rough import blank_codes
from phrasewright_client.segments import Segment, Translation


def evidence(sentences: Sequence[Sentence], texts: Sequence[str], translations: Sequence[Translation]) -> list[float]:
    """`texts` are the sources of the `translations`. A bundle stores a weight for each number, so only ever append."""
    costs = [
        item.previous.score - item.score
        for sentence in sentences
        if sentence.result
        for item in sentence.result.derivation
        if item.previous and item.option and item.option.tokens and item.option.origin != "forced"
    ] or [0.0]
    total = max(-sum(sentence.result.score for sentence in sentences if sentence.result), 0.0)
    tokens = sum(sentence.result.length for sentence in sentences if sentence.result) or 1
    words = [
        symbol
        for sentence in sentences
        for atom, symbol in zip(sentence.symbols, sentence.source.symbols, strict=True)
        if atom.kind is Kind.WORD
    ]
    count, size = len(words) or 1, sum(len(word.text) for word in words) or 1
    omitted = inserted = echoed = written = fixed = 0
    for text, translation in zip(texts, translations, strict=True):
        for link in translation.alignment:
            source, target = (
                side[slice(*span)] if span else ""
                for side, span in ((text, link.source), (translation.text, link.target))
            )
            is_free = link.kind in ("phrase", "insertion", "omission")
            omitted += len(source) * (link.kind == "omission")
            inserted += len(target) * (link.kind == "insertion")
            echoed += len(source) * (is_free and len(source) > 2 and source.lower() == target.lower())
            written += len(target) * is_free
            fixed += len(source) * (not is_free)
    spent, worst = max(sum(costs), 0.0), max(*costs, 0.0)
    return [
        1.0,
        math.log1p(total),
        math.log(spent + 0.05),
        math.sqrt(spent / tokens),
        math.sqrt(worst),
        math.log(count),
        math.log(count) * math.sqrt(spent / tokens),
        float(count == 1),
        math.log(tokens / count),
        math.log(max(sum(len(word.tokens) for word in words), 1) / count),
        math.log((written + 1) / (size + 1)),
        omitted / size,
        inserted / (written + 1),
        echoed / size,
        fixed / (fixed + size),
    ]


def confidence(found: Sequence[float], weights: Sequence[float]) -> float:
    odds = sum(value * weight for value, weight in zip(found, weights, strict=False))
    return 1 / (1 + math.exp(-max(min(odds, 30), -30)))


def is_mostly_unread(segment: Segment, translation: Translation, carries: Callable[[str], bool]) -> bool:
    """Letters that the model's vocabulary lacks are copied. Markup, terms and protected text were not to be read."""
    if segment.text.isascii():
        return False
    text = list(segment.text)
    for start, end in segment.protected:
        text[start:end] = " " * (end - start)
    spans = [link.source for link in translation.alignment if link.source and link.kind not in ("placeholder", "term")]
    words = blank_codes(" ".join("".join(text[start:end]) for start, end in spans))
    letters = Counter(filter(str.isalpha, words))
    unread = sum(count for letter, count in letters.items() if not carries(letter))
    return unread > letters.total() / 2
