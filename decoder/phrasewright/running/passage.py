"""One segment between its string and its translation: read in its syntax, searched, written and checked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from phrasewright.errors import InputError, placed
from phrasewright.quality.analysis import Analysis, analysed
from phrasewright.quality.finding import Context, Finding
from phrasewright.quality.profiles import Profile, refusals
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.running.confidence import confidence, evidence, is_mostly_unread
from phrasewright.running.drafts.guiding import branches_of, guide_sentences
from phrasewright.search.planning import plan_name
from phrasewright.text.direction import Direction
from phrasewright.text.encode.segment import Prepared, prepare
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.limits import MAX_EXAMPLE_CHARACTERS, MAX_HINT_CHARACTERS, MAX_HINTS, MAX_TERMS, check_text
from phrasewright.text.messages.message import Message
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright.text.write.render import render
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, Markup, Segment, Translation


def check_segment(segment: Segment) -> None:
    if not isinstance(segment, Segment) or not isinstance(segment.text, str):
        raise InputError(f"a segment is a string or a Segment with one, not {getattr(segment, 'text', segment)!r:.40}")
    if segment.markup not in get_args(Markup):
        raise InputError(f"unknown markup {segment.markup!r}; use text, html or xml")
    if len(segment.terms) > MAX_TERMS:
        raise InputError(f"the segment has {len(segment.terms):,} terms; the limit is {MAX_TERMS:,}")
    check_text(segment.text)
    if len(segment.hints) > MAX_HINTS:
        raise InputError(f"the segment has {len(segment.hints):,} hints; the limit is {MAX_HINTS}")
    for source, target, weight, after in segment.hints:
        if not 0 <= weight <= 1 or len(target) > 100 or len(source + "".join(after)) > MAX_HINT_CHARACTERS:
            raise InputError(f"the hint {target[:30]!r} is too long, or its weight is not from 0 to 1")
    if not isinstance(segment.max_length, int) or segment.max_length < 0:
        raise InputError(f"max_length is a number of characters, not {segment.max_length!r:.40}")
    if not isinstance(segment.draft, str):
        raise InputError(f"a draft is a string, not {segment.draft!r:.40}")
    with placed("its draft"):
        check_text(segment.draft)


class Passage:
    """Raises InputError for a bad segment."""

    def __init__(
        self, segment: Segment, request: Request, glossary: Glossary | None, lexer: Lexer, direction: Direction
    ) -> None:
        check_segment(segment)
        self._warnings: list[str] = []
        self.evidence: list[float] = []  # of the last translation that was written
        self.plan = (segment.plan or request.plan).strip()
        self.is_planned = bool(request.plans or self.plan)
        self.segment = segment
        self._draft: list[str] = []  # by branch
        self._request = request
        self._variant = request.variant or request.to
        self._lexer = lexer
        self._direction = self._with_formality(direction, segment.formality)
        try:
            self.syntax = syntax_named(segment.syntax or request.syntax)
        except InputError as error:
            self._warnings.append(str(error))
            self.syntax = syntax_named(request.syntax)
        self._glossaries = [Glossary(segment.terms), glossary or Glossary()]
        self._message = Message(segment, self.syntax, direction.target_language, request.reading)
        self._parts = self._prepare(self._message, self._direction, self._glossaries)
        self.shows_example = self._show_example()

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for part in self._parts for sentence in part.sentences]

    def write(self, searched: Sequence[Sentence]) -> Translation | str:
        """Write the text. Return the reason if it is not valid in its syntax."""
        remaining = iter(searched)
        translations = [render(part.with_sentences(remaining), self._variant) for part in self._parts]
        whole = self._message.assemble(translations)
        if isinstance(whole, str):
            return whole
        names = [plan_name(each.result.plan) for each in searched if each.result and each.result.plan]
        self.evidence = evidence(searched, [part.text for part in self._parts], translations) if searched else []
        # A planning variant scores otherwise than the model that the weights were fitted on.
        weights = () if self.is_planned else self._direction.confidence
        warnings = [*self._warnings, *whole.warnings]
        sure = None
        if weights:
            sure = confidence(self.evidence, weights) if searched else 1.0
        if is_mostly_unread(self.segment, whole, self._direction.source.carries):
            warnings.append("the model cannot read most of this text's script, so it is copied; is --from right?")
            sure = 0.0
        if faults := self._faults_of_our_own(whole.text):
            warnings += map(message_of, faults)
            sure = 0.0
        return replace(whole, plan=" ".join(names), warnings=tuple(warnings), confidence=sure)

    def _faults_of_our_own(self, text: str) -> list[Finding]:
        source = self.source
        written = analysed(text, source.syntax, source.markup, source.reading)
        return list(refusals(Profile.OWN, source, written, Context(*self.languages)))

    def make_rigid(self) -> None:
        """From now on, all codes keep the source's order."""
        self._parts = self._prepare(self._message, self._direction, self._glossaries, is_rigid=True)
        self._show_example()
        self._show_draft()

    @property
    def languages(self) -> tuple[str, str]:
        return self._direction.source_language, self._variant

    @property
    def source(self) -> Analysis:
        return analysed(self.segment.text, self.syntax, self.segment.markup, self._request.reading)

    def original(self) -> Original:
        return Original(self.segment, self.syntax, self.languages, self._glossaries, self._lexer, self._request.reading)

    def follow(self, draft: str) -> None:
        """Raises InputError if the draft has not the message's branches."""
        self._draft = branches_of(draft, self.segment.markup, self.syntax, self._direction.target_language)
        if len(self._draft) != len(self._parts):
            raise InputError(f"it has {len(self._draft)} forms, and the message has {len(self._parts)}")
        self._show_draft()

    def _show_draft(self) -> None:
        for prepared, branch, text in zip(self._parts, self._message.branches, self._draft, strict=False):
            guide_sentences(prepared, branch.codes, text, self.syntax)

    def _prepare(
        self, message: Message, direction: Direction, glossaries: Sequence[Glossary], is_rigid: bool = False
    ) -> list[Prepared]:
        parts = [
            prepare(each.segment, glossaries, self._lexer, direction, self._request.reading, each.codes, is_rigid)
            for each in message.branches
        ]
        if self.segment.hints and message is self._message:
            for part in parts:
                for sentence in part.sentences:
                    sentence.lean_towards(self.segment.hints)
        return parts

    def _with_formality(self, direction: Direction, own: str) -> Direction:
        formality = own.lower() or self._request.formality
        if own and formality not in get_args(Formality):
            self._warnings.append(f"unknown formality {own[:40]!r}; use formal or informal")
            formality = self._request.formality
        if formality and "informal" not in direction.controls:
            self._warnings.append(f"the model has no formality for {direction.target_language}, so that is ignored")
            return direction
        return direction.informal() if formality == "informal" else direction

    def _show_example(self) -> bool:
        """Sentence by sentence, so only where the two divide alike."""
        example = self.segment.example
        if not 0 < len(example) <= MAX_EXAMPLE_CHARACTERS or "example" not in self._direction.controls:
            return False
        try:
            check_text(example)
            message = Message(Segment(example, self.segment.markup), self.syntax, self._direction.target_language)
            parts = self._prepare(message, self._direction.backwards(), [])
        except InputError:
            return False  # it was only a hint
        theirs = [sentence for part in parts for sentence in part.sentences]
        if len(theirs) != len(self.sentences):
            return False
        for ours, other in zip(self.sentences, theirs, strict=True):
            ours.follow(other.source.ids[:-1])
        return True
