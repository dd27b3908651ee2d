"""Our own text is translated again when the glossary or `keep` has gained an entry that it lacks."""

from functools import cache

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.files.memories.memory import syntax_of
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Reason, Translate
from phrasewright.language.codes import base_language
from phrasewright.running.drafts.demands import Demands, has_term
from phrasewright.text.direction import Languages
from phrasewright.text.entities import unescape
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary


def redo_what_lacks_a_term(plan: FilePlan, glossaries: list[Glossary]) -> None:
    for key, operation in list(plan.operations.items()):
        source = operation.source
        # A memory's text would only come back as it is.
        if not isinstance(operation, Keep) or source is None or not operation.record.is_by_a_model:
            continue
        if term := lacking_term(source, operation.text, plan.pair.purpose, glossaries):
            detail = f"it lacks the term {term!r}"
            plan.operations[key] = Translate(source, operation.old, Reason.STALE, detail, lacks_a_term=True)


@cache
def _lexer() -> Lexer:
    return Lexer(lambda _: True)


def lacking_term(source: Unit, text: str, purpose: Purpose, glossaries: list[Glossary]) -> str:
    if not any(glossary.terms_for(source.segment) for glossary in glossaries):
        return ""
    languages = Languages(base_language(purpose.source), base_language(purpose.to))
    try:
        terms = Demands(source.segment, syntax_of(source), languages, glossaries, _lexer()).terms
    except InputError:
        return ""
    # Case, an accelerator, a tag or an escape may have changed its spelling.
    plain = "".join(each for each in unescape(text).lower() if each not in "&_").replace("’", "'").replace("''", "'")
    for term in terms:
        targets = tuple(each.lower().replace("’", "'").replace("&", "").replace("_", "") for each in term.targets)
        spellings = (*targets, *(each.replace("ß", "ss") for each in targets))
        if not any(each in plain for each in spellings) and not has_term(plain, term, languages.target_language):
            return term.targets[0]
    return ""
