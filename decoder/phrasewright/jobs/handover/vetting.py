"""A text that comes back passes the checks of a draft, and the judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from phrasewright.errors import InputError
from phrasewright.files.checking import context_of, syntax_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.decisions import Decision
from phrasewright.jobs.sync.plan.operations import FilePlan
from phrasewright.jobs.sync.record.records import Record
from phrasewright.judge.model import Pair
from phrasewright.judge.sharing import SharedJudge
from phrasewright.quality.checks import length
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.text.read.words import any_text_lexer
from phrasewright.text.terms.glossary import Glossary

_MOST_NAMED = 3
_UNRELATED = "it does not seem to translate this source; translate all of it closely, or if it is right, use --no-judge"


@dataclass(frozen=True)
class AsADraft:
    glossaries: Callable[[str], Sequence[Glossary]]  # by language
    judge: SharedJudge | None
    is_by_people: bool
    marks_for_review: bool

    def __call__(self, plan: FilePlan, source: Unit, decision: Decision) -> Record | str:
        purpose = plan.pair.purpose
        languages = purpose.source, purpose.to
        text = decision.text_in(source.segment.markup)
        segment = replace(source.segment, max_length=source.max_length)
        try:
            original = Original(
                segment, syntax_of(source), languages, self.glossaries(decision.language), any_text_lexer()
            )
        except InputError as error:
            return f"its source does not parse: {error}"
        # The file knows better than the segment which form of a plural this is.
        own = context_of(source, purpose)
        original.context.form = own.form
        original.context.general_source = own.general_source
        # A person may be far terser than the source, and has waived the checks of meaning.
        waived = [length.cut_short] if self.is_by_people and not self.judge else []
        findings = (each for each in original.refusals(text) if each.kind not in waived)
        if problems := list(dict.fromkeys(map(message_of, findings))):
            return "; ".join(problems[:_MOST_NAMED])
        if plan.pair.target and (problem := plan.pair.target.refusal(source)):
            return problem
        opinion = None
        if self.judge and original.source.prose.words and text != source.segment.text:
            opinion = self.judge.submit(Pair(original.source.prose, original.analysed(text).prose, languages)).result()
        if opinion and opinion.is_surely_wrong:
            return _UNRELATED
        if self.is_by_people:
            return Record("", "", "person")
        confidence = opinion.confidence if opinion else None
        return Record("", "", "machine", confidence, is_marked=self.marks_for_review, is_draft=True)
