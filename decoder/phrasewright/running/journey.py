"""A segment's journey from its string to its checked translation. The whole policy is here, and no I/O.

Each function yields the searches that it needs and is sent their results. `driver.py` does the rest.
"""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Protocol

from phrasewright.errors import InputError
from phrasewright.quality.analysis import analysed
from phrasewright.quality.checks.language import is_echo
from phrasewright.quality.finding import Context
from phrasewright.quality.profiles import MENDABLE
from phrasewright.quality.wording import length_warnings, message_of
from phrasewright.running import borrowing, pivot, retries
from phrasewright.running.drafts import respelling
from phrasewright.running.passage import Passage, check_segment
from phrasewright.running.plans import Candidates, read_plans, with_alternatives
from phrasewright.running.searches import Journey, Search, together
from phrasewright.running.shortening import says_the_same
from phrasewright.search.settings import Settings
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment, Translation

_MOST_SHORT_ONES = 30


class Model(Protocol):
    def read(self, segment: Segment, request: Request, glossary: Glossary | None) -> Passage: ...

    def settings_for(self, request: Request, is_planned: bool) -> Settings: ...


class Leg(NamedTuple):
    """A loaded model, and what is asked of it. A translation through English has two of these."""

    model: Model
    request: Request


def journey(segment: Segment, glossary: Glossary | None, legs: Sequence[Leg]) -> Journey[Translation]:
    """With two legs it goes through English. The first writes each term's final target, which the second keeps."""
    if len(legs) == 1:
        return flagged_if_long(segment, (yield from _last_leg(segment, glossary, legs[0])))
    english = yield from _following_its_example(pivot.for_first_leg(segment), glossary, legs[0])
    final = yield from _last_leg(pivot.in_english(segment, english), None, legs[1])
    return flagged_if_long(segment, pivot.composed(segment.text, english, final))


def flagged_if_long(segment: Segment, translation: Translation) -> Translation:
    too_long = length_warnings(translation.text, segment.max_length) if segment.max_length else []
    return replace(translation, warnings=(*translation.warnings, *too_long))


def _last_leg(segment: Segment, glossary: Glossary | None, leg: Leg) -> Journey[Translation]:
    check_segment(segment)
    if not segment.draft.strip():
        return (yield from _following_its_example(segment, glossary, leg))
    drafted = yield from _following_its_draft(segment, glossary, leg)
    if isinstance(drafted, Translation) and not _is_echo(segment, segment.draft):
        return drafted
    own = yield from _following_its_example(segment, glossary, leg)
    if isinstance(drafted, str):
        return replace(own, draft="dropped", draft_reason=drafted)
    # Two languages may share a word, but then the model copies it too.
    if not _is_echo(segment, own.text):
        return replace(own, draft="dropped", draft_reason="it is an echo of the source")
    return drafted


def _is_echo(segment: Segment, text: str) -> bool:
    return is_echo(*(analysed(each, syntax_named(""), "text") for each in (segment.text, text)))


def _following_its_draft(segment: Segment, glossary: Glossary | None, leg: Leg) -> Journey[Translation | str]:
    """Return the draft, kept or repaired, or else why it cannot be used."""
    draft = segment.draft
    request = replace(leg.request, options="model", plans=0, plan="")
    passage = leg.model.read(replace(segment, example="", plan=""), request, glossary)
    original = passage.original()
    finding = next(original.refusals(draft), None)
    fault = message_of(finding) if finding else ""
    if finding and finding.kind not in MENDABLE:
        return fault
    try:
        passage.follow(draft)
        followed = yield from _translated(passage, Leg(leg.model, request))
    except InputError as error:
        if fault:
            return f"{fault}, and it cannot be repaired: {error}"
        followed = Translation("", 0, (), ())  # it is sound, so only its links are missing
    scores = [score for sentence in passage.sentences if sentence.result for score in sentence.result.draft_scores]
    if fault:
        respelled = respelling.with_drafts_spelling(followed, draft)
        result = replace(
            followed if any(original.refusals(respelled.text)) else respelled, draft="repaired", draft_reason=fault
        )
    else:
        result = replace(respelling.as_drafted(followed, draft), draft="kept")
    result = replace(result, score=sum(scores), confidence=None)
    return replace(result, alternatives=(result,)) if leg.request.plans else result


def _following_its_example(segment: Segment, glossary: Glossary | None, leg: Leg) -> Journey[Translation]:
    """A similar text's translation lends its wording, but never the words for what this source does not say."""
    passage = leg.model.read(segment, leg.request, glossary)
    translation = yield from _translated(passage, leg)
    known, example = segment.example_source, segment.example
    if not passage.shows_example or not known:
        return translation
    if gone := borrowing.words_gone(known, segment.text):
        unsupported = yield from _unsupported_words(segment, gone, leg)
        if borrowing.borrows(translation.text, unsupported):
            example = borrowing.without(example, unsupported)
            passage = leg.model.read(replace(segment, example=example), leg.request, glossary)
            translation = yield from _translated(passage, leg)
    if passage.shows_example and borrowing.ignores_new_words(segment.text, known, example, translation):
        passage = leg.model.read(replace(segment, example=""), leg.request, glossary)
        translation = yield from _translated(passage, leg)
    return translation


def _unsupported_words(segment: Segment, gone: set[str], leg: Leg) -> Journey[set[str]]:
    """Beside its own translation the model repeats that, and so aligns it with its source."""
    known = Segment(segment.example_source, segment.markup, syntax=segment.syntax, formality=segment.formality)
    plain = Leg(leg.model, replace(leg.request, plans=0, plan=""))
    try:
        echo = yield from _translated(
            leg.model.read(replace(known, example=segment.example), plain.request, None), plain
        )
    except InputError:
        echo = Translation("", 0, (), ())  # it was only a hint, so nothing in it is supported
    return borrowing.unsupported_words(segment.example, known.text, echo, gone)


def _translated(passage: Passage, leg: Leg) -> Journey[Translation]:
    request = leg.request
    settings = leg.model.settings_for(request, passage.is_planned)
    if request.plans and not passage.plan:
        return (yield from _with_best_plans(passage, leg, settings))
    translation = yield from _written(passage, leg, settings)
    if isinstance(translation, str):
        # Its codes do not read back, so it is searched again with them all in the source's order.
        passage.make_rigid()
        translation = yield from _written(passage, leg, settings)
    if isinstance(translation, str):
        raise InputError(f"no translation was found that is valid as {passage.syntax.name}: {translation}")
    if 0 < passage.segment.max_length < len(translation.text) and not passage.is_planned:
        translation = yield from _shortened(passage, leg, settings, translation)
    return replace(translation, alternatives=(translation,)) if request.plans else translation


def _shortened(passage: Passage, leg: Leg, settings: Settings, long: Translation) -> Journey[Translation]:
    """Yield the best that fits and says the same, or else the long one. Only the longest sentence is searched again."""
    sentence = max(passage.sentences, key=lambda each: len(each.source.ids), default=None)
    if sentence is None or sentence.result is None or sentence.guide or not settings.model_options:
        return long
    first, vocabulary = sentence.result, sentence.direction.vocabulary
    written = sum(len(vocabulary.text(item.option.tokens)) for item in first.derivation if item.option)
    room = written - (len(long.text) - passage.segment.max_length)
    if room < written / 2:
        return long
    # A final mark may yet be taken off, so the written text decides.
    [found] = yield [Search(leg.model, sentence.source, vocabulary, settings.within(room + 1, first.score))]
    for result in found.short_ones[:_MOST_SHORT_ONES]:
        sentence.result = result
        short = passage.write(passage.sentences)
        if isinstance(short, str) or len(short.text) > passage.segment.max_length:
            continue
        if says_the_same(passage.source, long, short, Context(*passage.languages)):
            return short
    sentence.result = first
    return long


def _written(passage: Passage, leg: Leg, settings: Settings) -> Journey[Translation | str]:
    """Search every sentence and write the text. Return the reason if it is not valid in its syntax."""
    sentences = passage.sentences
    if passage.plan and settings.codes:
        for sentence, plan in zip(sentences, read_plans(passage.plan, settings.codes, len(sentences)), strict=True):
            sentence.choice = plan
    yield from together(searched(sentence, leg.model, settings) for sentence in sentences)
    return passage.write(sentences)


def searched(sentence: Sentence, model: object, settings: Settings) -> Journey[None]:
    """Sets the sentence's result, once no reason to search again is left."""
    tried: Counter[retries.Stage] = Counter()
    before_gamble = None
    while True:
        own_settings = settings.second_try() if sentence.remedy.is_careful else settings
        if sentence.guide:
            own_settings = own_settings.following_a_draft()
        vocabulary = sentence.direction.vocabulary
        [result] = yield [Search(model, sentence.source, vocabulary, own_settings, sentence.choice, sentence.guide)]
        found = retries.next_try(sentence, result, tried)
        if found is None:
            break
        stage, remedy = found
        tried[stage] += 1
        if stage.is_a_gamble:
            before_gamble = result
        sentence.apply(remedy)
    # Every source of a sentence numbers its positions alike, so either result can be read against the last.
    sentence.result = retries.better(sentence, before_gamble, result) if before_gamble else result


def _with_best_plans(passage: Passage, leg: Leg, settings: Settings) -> Journey[Translation]:
    assert settings.codes
    candidates = [Candidates(leg.request.plans, settings) for _ in passage.sentences]
    pairs = zip(passage.sentences, candidates, strict=True)
    yield from together(_plans_searched(sentence, each, leg, settings) for sentence, each in pairs)
    return with_alternatives(candidates, passage.write)


def _plans_searched(sentence: Sentence, candidates: Candidates, leg: Leg, settings: Settings) -> Journey[None]:
    """Search the likeliest plans together, and then one at a time until enough are worth offering."""
    while ranks := candidates.next_ranks():
        versions = [copy(sentence) for _ in ranks]
        for version, rank in zip(versions, ranks, strict=True):
            version.choice = rank
        yield from together(searched(version, leg.model, settings) for version in versions)
        candidates.add(versions)


def with_evidence(segment: Segment, leg: Leg) -> Journey[tuple[Translation, list[float]]]:
    """Translate, and also return the evidence on which a confidence is fitted."""
    passage = leg.model.read(segment, leg.request, None)
    translation = yield from _translated(passage, leg)
    return translation, passage.evidence
