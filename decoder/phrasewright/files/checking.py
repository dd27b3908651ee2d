"""A file's unit as the checks see it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context
from phrasewright.quality.profiles import Profile, may_refuse, refusals
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.words import any_text_lexer
from phrasewright.text.terms.glossary import Glossary

# A source is checked against each language, and all texts of a language by one user after the other.
_analysed = lru_cache(maxsize=1 << 16)(Analysis)


def syntax_of(unit: Unit) -> Syntax:
    try:
        return syntax_named(unit.segment.syntax or unit.syntax)
    except InputError:
        return syntax_named(unit.syntax)


def analysis_of(unit: Unit, text: str | None = None) -> Analysis:
    """Read the unit's source, or another text in the unit's syntax."""
    return _analysed(unit.segment.text if text is None else text, syntax_of(unit), unit.segment.markup)


def analyses_of(unit: Unit, text: str) -> tuple[Analysis, Analysis]:
    """Read the unit's source and a translation of it."""
    syntax, segment = syntax_of(unit), unit.segment
    return _analysed(segment.text, syntax, segment.markup), _analysed(text, syntax, segment.markup)


def context_of(unit: Unit, purpose: Purpose | None = None) -> Context:
    """Without a purpose the languages are not known, and the checks that need them find nothing."""
    context = Context(max_length=unit.max_length)
    if purpose:
        context.source_language = purpose.source
        context.language = purpose.to
    if unit.plural_form is not None:
        # The form for none is often another sentence altogether.
        context.form = "many" if unit.needs_count else "none" if unit.plural_form == "zero" else "few"
        context.general_source = analysis_of(unit, unit.general_source) if unit.general_source else None
    return context


def refusal_of(unit: Unit, text: str, profile: Profile, purpose: Purpose | None = None) -> str:
    """Return in words why the text is no acceptable translation of the unit, or nothing if it is one."""
    source, translation = analyses_of(unit, text)
    if not may_refuse(profile, source, translation):
        return ""
    found = next(refusals(profile, source, translation, context_of(unit, purpose)), None)
    return message_of(found) if found else ""


def context_with_terms(unit: Unit, purpose: Purpose, glossaries: Sequence[Glossary]) -> Context:
    context = context_of(unit, purpose)
    if glossaries and any(glossary and glossary.terms_for(unit.segment) for glossary in glossaries):
        with suppress(InputError):  # a broken source is reported where it is translated
            found = Original(
                unit.segment, syntax_of(unit), (purpose.source, purpose.to), glossaries, any_text_lexer()
            ).context
            context.terms = found.terms
            context.forbidden = found.forbidden
    return context
