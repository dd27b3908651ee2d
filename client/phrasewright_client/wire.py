"""Converts between the typed results and the messages, for both ends of a call."""

from typing import cast

from phrasewright_client.errors import SegmentError
from phrasewright_client.request import DEFAULT_BEAM, Request
from phrasewright_client.segments import (
    Catalog,
    DraftOutcome,
    Formality,
    Hint,
    Link,
    LinkKind,
    Markup,
    Model,
    OptionSources,
    Segment,
    Term,
    Translation,
)
from phrasewright_client.v1 import translation_pb2 as pb

MAX_MESSAGE_BYTES = 4 << 20
RETRY_KEY = "grpc-retry-pushback-ms"  # in a refusal's trailers
MAX_SEGMENTS = 2000

_MARKUPS: dict[Markup, pb.Markup] = {"text": pb.MARKUP_TEXT, "html": pb.MARKUP_HTML, "xml": pb.MARKUP_XML}
_OPTION_SOURCES: dict[OptionSources, pb.OptionSources] = {
    "model": pb.OPTION_SOURCES_MODEL,
    "table": pb.OPTION_SOURCES_TABLE,
    "both": pb.OPTION_SOURCES_BOTH,
}
_KIND_NAMES = {number: name.removeprefix("LINK_KIND_").lower() for name, number in pb.LinkKind.items()}


def segment_message(segment: Segment) -> pb.Segment:
    if not isinstance(segment, Segment) or not isinstance(segment.text, str):
        raise SegmentError(f"a segment is a string or a Segment with one, not {segment!r:.40}")
    if segment.markup not in _MARKUPS:
        raise SegmentError(f"unknown markup {segment.markup!r}; use text, html or xml")
    try:
        terms = [_term_message(*term) for term in segment.terms]
        stand_ins = [pb.StandIn(offset=offset, text=text) for offset, text in segment.stand_ins]
        markup = _MARKUPS[segment.markup]
        return pb.Segment(
            text=segment.text,
            markup=markup,
            terms=terms,
            stand_ins=stand_ins,
            plan=segment.plan,
            formality=segment.formality,
            syntax=segment.syntax,
            protected=[pb.Span(start=start, end=end) for start, end in segment.protected],
            example=segment.example,
            example_source=segment.example_source,
            draft=segment.draft,
            key=segment.key,
            note=segment.note,
            neighbours=segment.neighbours,
            max_length=segment.max_length,
            hints=[pb.Hint(**Hint(*each)._asdict()) for each in segment.hints],
        )
    except (TypeError, ValueError) as error:
        raise SegmentError(f"the segment or its terms cannot be sent: {error}") from error


def _term_message(source: str, target: str, mark: str | None = None) -> pb.Term:
    if mark not in (None, "exact", "forbidden"):
        raise ValueError(f"a term's third part can only be 'exact' or 'forbidden', not {mark!r:.80}")
    return pb.Term(source=source, target=target, exact=mark == "exact", forbidden=mark == "forbidden")


def _read_term(term: pb.Term) -> Term:
    if term.forbidden or term.exact:
        return term.source, term.target, "forbidden" if term.forbidden else "exact"
    return term.source, term.target


def read_segment(message: pb.Segment) -> Segment:
    """A markup that this release does not know keeps its number, and is refused with the segment."""
    names = {number: name for name, number in _MARKUPS.items()}
    markup = cast(Markup, names.get(message.markup or pb.MARKUP_TEXT, message.markup))
    terms: list[Term] = list(map(_read_term, message.terms))
    return Segment(
        message.text,
        markup,
        terms,
        [(each.offset, each.text) for each in message.stand_ins],
        message.plan,
        message.formality,
        message.syntax,
        [(span.start, span.end) for span in message.protected],
        message.example,
        message.example_source,
        message.draft,
        message.key,
        message.note,
        tuple(message.neighbours),
        message.max_length,
        tuple(Hint(each.source, each.target, each.weight, tuple(each.after)) for each in message.hints),
    )


def request_message(request: Request) -> pb.TranslateRequest:
    if request.options not in _OPTION_SOURCES:
        raise ValueError(f"unknown options {request.options!r}; use model, table or both")
    return pb.TranslateRequest(
        target_language=request.to,
        source_language=request.source,
        model=request.model,
        glossary=request.glossary,
        beam=request.beam,
        plans=request.plans,
        formality=request.formality,
        syntax=request.syntax,
        option_sources=_OPTION_SOURCES[request.options],
    )


def read_request(message: pb.TranslateRequest) -> Request:
    names = {number: name for name, number in _OPTION_SOURCES.items()}
    return Request(
        to=message.target_language,
        source=message.source_language or None,
        model=message.model or None,
        glossary=message.glossary or None,
        beam=message.beam or DEFAULT_BEAM,
        plans=message.plans,
        formality=cast(Formality, message.formality) or None,
        syntax=message.syntax,
        options=cast(
            OptionSources, names.get(message.option_sources or pb.OPTION_SOURCES_MODEL, message.option_sources)
        ),
    )


def translation_message(translation: Translation) -> pb.Translation:
    def span(ends: tuple[int, int] | None) -> pb.Span | None:
        return pb.Span(start=ends[0], end=ends[1]) if ends else None

    links = [
        pb.Link(source=span(link.source), target=span(link.target), kind=f"LINK_KIND_{link.kind.upper()}")
        for link in translation.alignment
    ]
    return pb.Translation(
        text=translation.text,
        score=translation.score,
        alignment=links,
        warnings=translation.warnings,
        plan=translation.plan,
        confidence=translation.confidence,
        draft=translation.draft,
        draft_reason=translation.draft_reason,
        draft_tokens=translation.draft_tokens,
        alternatives=map(translation_message, translation.alternatives),
    )


def read_result(result: pb.Result) -> Translation | SegmentError:
    return _read_translation(result.translation) if result.HasField("translation") else SegmentError(result.error)


def _read_translation(translation: pb.Translation) -> Translation:
    links = tuple(
        Link(
            (link.source.start, link.source.end) if link.HasField("source") else None,
            (link.target.start, link.target.end) if link.HasField("target") else None,
            cast(LinkKind, _KIND_NAMES.get(link.kind, "phrase")),
        )
        for link in translation.alignment
    )
    alternatives = tuple(map(_read_translation, translation.alternatives))
    return Translation(
        translation.text,
        translation.score,
        links,
        tuple(translation.warnings),
        translation.plan,
        alternatives,
        translation.confidence if translation.HasField("confidence") else None,
        cast(DraftOutcome, translation.draft),
        translation.draft_reason,
        translation.draft_tokens,
    )


def catalog_message(catalog: Catalog) -> pb.ListModelsResponse:
    response = pb.ListModelsResponse(
        glossaries=catalog.glossaries, glossary_revisions=catalog.glossary_revisions, drafts=catalog.drafts
    )
    for model in catalog.models:
        pairs = [pb.LanguagePair(source=source, target=target) for source, target in model.languages]
        response.models.add(name=model.name, language_pairs=pairs, fingerprint=model.fingerprint, tables=model.tables)
    return response


def read_catalog(response: pb.ListModelsResponse) -> Catalog:
    models = tuple(
        Model(
            model.name,
            tuple((pair.source, pair.target) for pair in model.language_pairs),
            model.fingerprint,
            model.tables,
        )
        for model in response.models
    )
    return Catalog(models, tuple(response.glossaries), dict(response.glossary_revisions), response.drafts)
