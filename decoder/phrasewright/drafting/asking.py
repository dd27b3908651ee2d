"""When a draft is asked for, and what becomes of the answer. The I/O is passed in."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, get_args

from phrasewright.drafting.endpoint import EndpointError
from phrasewright.drafting.grammar import grammar_for
from phrasewright.drafting.judging import UNRELATED, Judging, is_wrong_by_both
from phrasewright.drafting.profiles import PromptProfile
from phrasewright.drafting.prompt import Prompt, Question
from phrasewright.drafting.replies import Reply
from phrasewright.errors import InputError
from phrasewright.quality.analysis import analysed, has_words
from phrasewright.quality.profiles import MENDABLE
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.running.journey import flagged_if_long
from phrasewright.running.passage import check_segment
from phrasewright.text.codes import SIGN
from phrasewright.text.edits import Edit, Offsets, edited
from phrasewright.text.messages.message import BranchText, Message
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, Link, Segment, Translation

_CUT_SHORT = "the reply was cut short"
_COUNT = "{count}"  # a bare # is no variable outside its plural, so it is sent as this

Translate = Callable[[Segment], Awaitable[Translation]]


class Writer(NamedTuple):
    """Whatever writes drafts: an endpoint, or a local model's server."""

    ask: Callable[[Prompt], Awaitable[Reply]]
    profile: PromptProfile


class _Refusal(NamedTuple):
    reason: str
    may_be_mended: bool = False


@dataclass
class DraftRequests:
    """The requests to a language model that it takes to get one segment a sound draft."""

    request: Request
    glossary: Glossary | None
    lexer: Lexer
    instructions: str
    judging: Judging
    writer: Writer | None
    counts: Counter[str] = field(default_factory=Counter)  # of tokens, and of the ways in which drafts were mended

    async def with_confidence(self, segment: Segment, own: Translation) -> Translation:
        """Give the judge's confidence to a model's text that has none."""
        opinion = await self.judging.opinion(self._original(segment), own.text)
        return replace(own, confidence=opinion.confidence) if opinion else own

    async def followed(self, segment: Segment, result: Translation, translate: Translate) -> Translation:
        """Judge what our model has made of a segment's draft. If that is surely wrong, the model's own text is used."""
        opinion = await self.judging.opinion(self._original(segment), result.text) if result.is_drafted else None
        if opinion is None:
            return result
        if not is_wrong_by_both(opinion, result):
            return replace(result, confidence=opinion.confidence)
        own = await translate(replace(segment, draft=""))
        # Our own model cannot be the one to say that a text is wrong, where it writes the same.
        if own.text == result.text:
            return replace(result, confidence=own.confidence)
        return replace(own, draft="dropped", draft_reason=UNRELATED)

    async def beside_our_own(self, segment: Segment, own: Translation, translate: Translate) -> Translation:
        try:
            draft = await self._draft(self._question(segment))
        except EndpointError as error:
            warning = f"{error}, so this is our own translation"
            return replace(own, draft="unavailable", draft_reason=str(error), warnings=(*own.warnings, warning))
        if draft:
            drafted = replace(segment, draft=draft)
            result = await self.followed(drafted, await translate(drafted), translate)
        else:
            result = replace(own, draft="dropped", draft_reason=_CUT_SHORT if draft is None else "it is empty")
        return replace(result, draft_tokens=self.counts["tokens"])

    async def alone(self, segment: Segment, may_ask: Callable[[], str]) -> Translation:
        """Translate with no model of ours. `may_ask` gives the reason if nothing may be sent. Raises InputError."""
        check_segment(segment)
        original = self._original(segment)
        message = original.message
        if not original.source.prose_of_all_forms.words:
            return Translation(segment.text, 0, (), ())
        result: Translation | _Refusal = _Refusal("")
        if segment.draft.strip():
            result = await self._taken_or_repaired(original, segment.draft)
        if isinstance(result, _Refusal) and (obstacle := may_ask()):
            raise InputError(f"its draft is refused: {result.reason}" if result.reason else obstacle)
        if isinstance(result, Translation):
            return flagged_if_long(segment, result)
        if len(message.branches) == 1 and not message.branches[0].branch.is_in_selector:
            result = await self._sound_draft(self._question(segment))
        else:
            result = await self._of_each_form(segment, message)
        return flagged_if_long(segment, replace(result, draft_tokens=self.counts["tokens"]))

    async def _of_each_form(self, segment: Segment, message: Message) -> Translation:
        """The form for many comes first. The others are shown it, so that they share its words."""
        forms: list[Translation] = []
        sibling = None
        for branch in reversed(message.branches):
            form, shown = await self._form(segment, branch, sibling)
            forms.insert(0, form)
            sibling = sibling or shown
        # A syntax escapes what is linked as the translator's own words. That must not depend on the judge's links.
        whole = message.assemble([replace(form, alignment=_between_codes(segment, form.text)) for form in forms])
        if isinstance(whole, str):
            raise InputError(f"the drafts of its forms do not make a message: {whole}")
        linked = message.assemble(forms)
        fault = next((form.draft_reason for form in forms if form.draft_reason), "")
        confidence = min((form.confidence for form in forms if form.confidence is not None), default=None)
        alignment: tuple[Link, ...] = ()
        if confidence is not None and not isinstance(linked, str) and linked.text == whole.text:
            alignment = linked.alignment
        return Translation(
            whole.text,
            0,
            alignment,
            (),
            confidence=confidence,
            draft="repaired" if fault else "kept",
            draft_reason=fault,
        )

    async def _form(
        self, whole: Segment, branch: BranchText, sibling: tuple[str, str] | None
    ) -> tuple[Translation, tuple[str, str] | None]:
        """Return a branch's translation with its signs, and the two texts as the model saw them."""
        signed = branch.segment.text
        spelled = {sign: _COUNT if code.written == "#" else code.written for sign, code in branch.codes.items()}
        to_codes = [(sign.start(), sign.end(), spelled[sign[0]]) for sign in SIGN.finditer(signed)]
        text = edited(signed, to_codes)
        if not has_words(text):
            return Translation(signed, 0, (), ()), None
        numbers = [
            *(code.shown for code in branch.codes.values() if code.shown),
            *(n for _, n in branch.segment.stand_ins),
        ]
        stand_ins = [(len(text), number) for number in numbers[:1]]
        form = replace(whole, text=text, stand_ins=stand_ins, protected=(), draft="", max_length=0, syntax="interface")
        question = replace(self._question(form), sibling=sibling)
        question.original.context.form = None  # a branch must keep every variable, or it would not read back
        result = await self._sound_draft(question)
        to_signs = _edits_to_signs(result.text, spelled)
        source_back, target_back = Offsets(_undone(to_codes, signed)), Offsets(to_signs)
        links = [
            Link(source_back.moved_span(each.source), target_back.moved_span(each.target), each.kind)
            for each in result.alignment
        ]
        draft = edited(result.text, to_signs)
        return replace(result, text=draft, alignment=tuple(links)), (text.strip(), result.text.strip())

    async def _sound_draft(self, question: Question) -> Translation:
        """A first answer that fails is asked for again under a grammar. If that fails too, its links may repair it."""
        original = question.original
        first = await self._answer(question)
        outcome = await self._taken(original, first)
        if isinstance(outcome, Translation):
            return outcome
        second = await self._answer(question, outcome.reason, grammar_for(original))
        fault = outcome.reason if outcome.may_be_mended else ""
        retried = await self._taken(original, second, fault)
        if isinstance(retried, Translation):
            self.counts["asked again"] += 1
            return retried
        for draft, refusal in ((first, outcome), (second, retried)):
            if (
                draft
                and refusal.may_be_mended
                and (mended := await self.judging.repaired(original, draft, refusal.reason))
            ):
                self.counts["mended by links"] += 1
                return mended
        raise InputError(f"its draft was refused twice: {outcome.reason if second is None else retried.reason}")

    async def _taken_or_repaired(self, original: Original, draft: str) -> Translation | _Refusal:
        outcome = await self._taken(original, draft)
        if isinstance(outcome, _Refusal) and outcome.may_be_mended:
            return await self.judging.repaired(original, draft, outcome.reason) or outcome
        return outcome

    async def _taken(self, original: Original, draft: str | None, fault: str = "") -> Translation | _Refusal:
        if draft is None:
            return _Refusal(_CUT_SHORT)
        if finding := next(original.refusals(draft), None):
            return _Refusal(message_of(finding), finding.kind in MENDABLE)
        result = await self.judging.judged(original, draft, fault)
        self.counts["stopped by the judge"] += result is None
        return result or _Refusal(UNRELATED)

    async def _answer(self, question: Question, fault: str = "", grammar: str = "") -> str | None:
        try:
            return await self._draft(question, fault, grammar)
        except EndpointError as error:
            raise InputError(str(error)) from None

    async def _draft(self, question: Question, fault: str = "", grammar: str = "") -> str | None:
        assert self.writer
        reply = await self.writer.ask(question.prompt(fault, grammar))
        self.counts["tokens"] += reply.tokens
        return question.draft_in(reply.text) if reply.is_whole else None

    def _question(self, segment: Segment) -> Question:
        assert self.writer
        if segment.formality.lower() not in get_args(Formality):
            segment = replace(segment, formality="")
        return Question(self._original(segment), self.writer.profile, self.request.formality or "", self.instructions)

    def _original(self, segment: Segment) -> Original:
        request = self.request
        try:
            syntax = syntax_named(segment.syntax or request.syntax)
        except InputError:
            syntax = syntax_named(request.syntax)
        languages = request.source or "en", request.variant or request.to
        glossaries = [Glossary(segment.terms), self.glossary or Glossary()]
        return Original(segment, syntax, languages, glossaries, self.lexer, request.reading)


def _edits_to_signs(draft: str, spelled: Mapping[str, str]) -> list[Edit]:
    """Find each code once. The longest go first, since one may hold another."""
    edits: list[Edit] = []
    for sign, written in sorted(spelled.items(), key=lambda each: -len(each[1])):
        places = (found.span() for found in re.finditer(re.escape(written), draft))
        free = (place for place in places if not any(place[0] < end and start < place[1] for start, end, _ in edits))
        if place := next(free, None):
            edits.append((*place, sign))
    return edits


def _between_codes(segment: Segment, draft: str) -> tuple[Link, ...]:
    """Link all of a form's draft as words, except the variables that it has in common with its source."""
    codes = analysed(draft, syntax_named("interface"), segment.markup).codes
    copied = [(code.start, code.end) for code in codes if code.name and code.written in segment.text]
    edges = [0, *(edge for span in sorted(copied) for edge in span), len(draft)]
    return tuple(Link(None, span, "insertion") for span in zip(edges[::2], edges[1::2], strict=True))


def _undone(edits: list[Edit], before: str) -> list[Edit]:
    offsets = Offsets(edits)
    return [(offsets.moved(start), offsets.moved(end), before[start:end]) for start, end, _ in edits]
