"""What becomes of a person's text when its source changes."""

from dataclasses import replace

from phrasewright.files.checking import analysis_of, context_of
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.files.formats.resource import VERBATIM
from phrasewright.jobs.sync.plan.adapting import adapted
from phrasewright.jobs.sync.plan.operations import Keep, Place, Reason, Translate
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.reading.authors import News, Text, record_for, translates
from phrasewright.jobs.sync.record.records import Record
from phrasewright.quality.profiles import Profile, refusals, warnings
from phrasewright.quality.wording import message_of
from phrasewright.text.spelling import gist

_REASONS = {
    News.ADOPTED: Reason.ADOPTED,
    News.EDITED: Reason.EDITED,
    News.EDITED_AND_SOURCE_CHANGED: Reason.EDITED,
    News.APPROVED: Reason.APPROVED,
}


def fits(record: Record, source: Unit) -> bool:
    """Say whether a text is current. A person's stays so through a change that touches no word."""
    if translates(record, source):
        return True
    if record.is_ours or record.source_text is None or source.is_constant:
        return False
    # The case of a variable or of a link matters.
    if gist(record.source_text) != gist(source.segment.text):
        return False
    earlier = analysis_of(source, record.source_text)
    context = replace(context_of(source), earlier_source=earlier)
    return not any(refusals(Profile.CHANGED_SOURCE, analysis_of(source), earlier, context))


def kept(source: Unit, old: Text) -> Keep:
    record = record_for(source, old.record)
    if old.record.is_outdated and old.news is not News.EDITED_AND_SOURCE_CHANGED:
        record = record._replace(is_marked=False)  # its source is back
    reason = Reason.NONE if source.is_constant else _REASONS.get(old.news, Reason.NONE)
    return Keep(source, old, record, reason)


def for_changed_source(source: Unit, old: Text, config: Config, purpose: Purpose) -> Keep | Place | Translate:
    record = old.record
    if old.is_constant and old.text.startswith(VERBATIM):
        return kept(source, old)  # such as an alias, which has no words to be outdated
    context = context_of(source, purpose)
    context.earlier_source = None if record.source_text is None else analysis_of(source, record.source_text)
    context.is_edited = old.news is News.EDITED_AND_SOURCE_CHANGED
    checked = analysis_of(source), analysis_of(source, old.text), context
    if not context.is_edited and (text := adapted(*checked)) is not None:
        if text == old.text:
            return kept(source, old)
        detail = "a variable, a tag or a link has changed, and the same change is made in it"
        return Place(source, old, replace(old, text=text), kept(source, old).record, Reason.ADAPTED, detail)
    if unfit := next(refusals(Profile.CHANGED_SOURCE, *checked), None):
        return Translate(source, old, Reason.UNFIT, message_of(unfit), must_go=True)
    if context.is_edited:
        if record.is_outdated:
            return kept(source, old)  # the edit answers our report
        if any(warnings(Profile.CHANGED_SOURCE, *checked)):
            return outdated(source, old)
        detail = "it was edited, and its source changed too; sync keeps it"
        return Keep(source, old, record_for(source, record), Reason.CONFLICT, detail)
    if record.author == "unknown":
        return Translate(source, old, Reason.STALE, must_go=True)
    marked = outdated(source, old)
    return Translate(source, old, Reason.REPLACED, marked.detail) if config.outdated == "replace" else marked


def outdated(source: Unit, old: Text) -> Keep:
    before = old.record.source_text
    detail = "its source has changed" if before is None else f"it translates {before[:200]!r}"
    return Keep(source, old, old.record._replace(is_outdated=True, is_marked=True), Reason.OUTDATED, detail)
