"""Our own text is translated again when the glossary or `keep` has gained an entry that it lacks."""

from phrasewright.files.checking import analysis_of, context_with_terms
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Reason, Translate
from phrasewright.quality.checks import terms
from phrasewright.quality.finding import Finding
from phrasewright.quality.wording import message_of
from phrasewright.text.terms.glossary import Glossary


def redo_what_lacks_a_term(plan: FilePlan, glossaries: list[Glossary]) -> None:
    for key, operation in plan.operations.items():
        source = operation.source
        # A memory's text would only come back as it is.
        if not isinstance(operation, Keep) or source is None or not operation.record.is_by_a_model:
            continue
        context = context_with_terms(source, plan.pair.purpose, glossaries)
        for evidence in terms.lacking.check(analysis_of(source), analysis_of(source, operation.text), context):
            detail = message_of(Finding(terms.lacking, evidence, is_refused=True))
            plan.operations[key] = Translate(source, operation.old, Reason.STALE, detail, lacks_a_term=True)
