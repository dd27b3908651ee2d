"""When a draft is asked for, and what becomes of the answer. The I/O is passed in."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import get_args

from phrasewright.drafting.endpoint import EndpointError, Messages, Reply
from phrasewright.drafting.prompt import Question
from phrasewright.errors import InputError
from phrasewright.quality.analysis import has_words
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.running.journey import flagged_if_long
from phrasewright.running.passage import check_segment
from phrasewright.text.codes import SIGN
from phrasewright.text.messages.message import BranchText
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, Link, Segment, Translation

_CUT_SHORT = "the reply was cut short"
_TRIES = 2


@dataclass
class Asking:
    """For one segment."""

    request: Request
    glossary: Glossary | None
    lexer: Lexer
    instructions: str
    ask: Callable[[Messages, int], Awaitable[Reply]]
    tokens: int = 0

    async def beside_our_own(
        self, segment: Segment, own: Translation, translate: Callable[[Segment], Awaitable[Translation]]
    ) -> Translation:
        question = self._question(segment)
        try:
            draft = await self._draft(question)
        except EndpointError as error:
            warning = f"{error}, so this is our own translation"
            return replace(own, draft="unavailable", draft_reason=str(error), warnings=(*own.warnings, warning))
        if not draft:
            reason = _CUT_SHORT if draft is None else "it is empty"
            return replace(own, draft="dropped", draft_reason=reason, draft_tokens=self.tokens)
        return replace(await translate(replace(segment, draft=draft)), draft_tokens=self.tokens)

    async def alone(self, segment: Segment) -> Translation:
        """With no model. Raises InputError if no sound draft comes."""
        check_segment(segment)
        question = self._question(segment)
        message = question.original.message
        if not question.original.source.prose_of_all_forms.words:
            return Translation(segment.text, 0, (), ())
        if segment.draft and not self._fault(question, segment.draft):
            text = segment.draft
        elif len(message.branches) == 1 and not message.branches[0].branch.is_in_selector:
            text = await self._sound_draft(question, message.in_target_forms())
        else:
            forms = [await self._form(segment, branch) for branch in message.branches]
            whole = message.assemble(forms)
            if isinstance(whole, str):
                raise InputError(f"the drafts of its forms do not make a message: {whole}")
            text = whole.text
        return flagged_if_long(segment, Translation(text, 0, (), (), draft="kept", draft_tokens=self.tokens))

    async def _form(self, whole: Segment, branch: BranchText) -> Translation:
        """One branch of a message. A bare # is no variable outside its plural, so it is sent as one."""
        spelled = {sign: "{count}" if code.written == "#" else code.written for sign, code in branch.codes.items()}
        text = SIGN.sub(lambda sign: spelled[sign[0]], branch.segment.text)
        numbers = [code.shown for code in branch.codes.values() if code.shown] + [
            n for _, n in branch.segment.stand_ins
        ]
        stand_ins = [(len(text), number) for number in numbers[:1]]  # at no variable, since a branch must keep them all
        if not has_words(text):
            return Translation(branch.segment.text, 0, (), ())
        form = replace(whole, text=text, stand_ins=stand_ins, protected=(), draft="", example="", syntax="interface")
        draft = await self._sound_draft(self._question(form), text)
        for sign, written in sorted(spelled.items(), key=lambda each: -len(each[1])):
            draft = draft.replace(written, sign, 1)
        link = Link((0, len(branch.segment.text)), (0, len(draft)), "phrase")
        return Translation(draft, 0, (link,), ())

    async def _sound_draft(self, question: Question, text: str) -> str:
        """`text` is what is to be translated, which may be one of the source's forms."""
        if text != question.segment.text:
            question = self._question(replace(question.segment, text=text, protected=()))
        fault = ""
        for _ in range(_TRIES):
            try:
                draft = await self._draft(question, fault)
            except EndpointError as error:
                raise InputError(str(error)) from None
            fault = _CUT_SHORT if draft is None else self._fault(question, draft)
            if draft and not fault:
                return draft
        raise InputError(f"its draft was refused {_TRIES} times: {fault}")

    async def _draft(self, question: Question, fault: str = "") -> str | None:
        reply = await self.ask(question.messages(fault), question.most_tokens)
        self.tokens += reply.tokens
        return question.draft_in(reply.text) if reply.is_whole else None

    def _fault(self, question: Question, draft: str) -> str:
        return next(map(message_of, question.original.refusals(draft)), "")

    def _question(self, segment: Segment) -> Question:
        request = self.request
        source = request.source or "en"
        try:
            syntax = syntax_named(segment.syntax or request.syntax)
        except InputError:
            syntax = syntax_named(request.syntax)
        languages = source, request.variant or request.to
        glossaries = [Glossary(segment.terms), self.glossary or Glossary()]
        original = Original(segment, syntax, languages, glossaries, self.lexer, request.reading)
        if segment.formality.lower() not in get_args(Formality):
            segment = replace(segment, formality="")
        return Question(
            segment, original, source, request.variant or request.to, request.formality or "", self.instructions
        )
