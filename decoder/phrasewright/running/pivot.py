"""A translation through English: what each of the two models is given, and how their results are composed."""

from collections.abc import Iterator
from dataclasses import replace

from phrasewright.text.edits import Span
from phrasewright_client.request import Request
from phrasewright_client.segments import Link, Segment, Translation

PIVOT = "en"


def legs(request: Request) -> tuple[Request, Request]:
    return replace(request, to=PIVOT, variant="", formality=None, plans=0, plan=""), replace(request, source=PIVOT)


def for_first_leg(segment: Segment) -> Segment:
    """What concerns the final language waits for the second leg."""
    if not isinstance(segment, Segment):
        return segment  # to be refused
    return replace(segment, formality="", plan="", example="", example_source="", draft="", max_length=0, hints=())


def in_english(segment: Segment, english: Translation) -> Segment:
    placed = [(link.source, link.target, link.kind) for link in english.alignment if link.source and link.target]
    terms = {english.text[slice(*target)] for _, target, kind in placed if kind == "term"}

    def moved(offset: int) -> list[int]:
        """Return where a character of something that was copied now is."""
        copies = ((s, t) for s, t, kind in placed if kind != "phrase" and s[0] <= offset < s[1])
        return [target[0] + offset - source[0] for source, target in copies]

    return replace(
        segment,
        text=english.text,
        hints=(),
        example=""
        if segment.example_source
        else segment.example,  # its source is not in English, so nothing can guard it
        terms=[(term, term, "exact") for term in sorted(terms)],
        stand_ins=[(place, shown) for offset, shown in segment.stand_ins for place in moved(offset)],
        protected=[(place, place + end - start) for start, end in segment.protected for place in moved(start)],
    )


def composed(source: str, first: Translation, second: Translation) -> Translation:
    def whole(each: Translation) -> Translation:
        return replace(
            each,
            score=first.score + each.score,
            alignment=tuple(_composed_links(source, first, each)),
            warnings=tuple(dict.fromkeys((*first.warnings, *each.warnings))),
            confidence=None,  # neither model's was fitted on this
        )

    return replace(whole(second), alternatives=tuple(map(whole, second.alternatives)))


def _composed_links(source: str, first: Translation, second: Translation) -> Iterator[Link]:
    """A target phrase gets the source phrases of its English words, as far as they stand together and are free."""
    free = {index: link.source for index, link in enumerate(first.alignment) if link.source}
    owners: dict[int, int] = {}
    for index, link in enumerate(first.alignment):
        owners |= dict.fromkeys(range(*link.target), index) if link.target else {}
    for link in (link for link in second.alignment if link.target):
        met = {owners[at] for at in range(*link.source or (0, 0)) if owners.get(at) in free}
        span: Span | None = None
        for index in sorted(met, key=free.__getitem__):
            if not span or not source[span[1] : free[index][0]].strip():
                span = (span or free[index])[0], free.pop(index)[1]
        yield Link(span, link.target, link.kind if span and link.source else "insertion")
    yield from (Link(span, None, "omission") for span in free.values())
