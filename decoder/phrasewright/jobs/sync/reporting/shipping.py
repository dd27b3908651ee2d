"""Says how many texts an application will show, where it hides those that are marked for review."""

from phrasewright.files.formats.plural_forms import without_form
from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.plan.operations import Place
from phrasewright.jobs.sync.writing.changes import Change


def hidden_texts(change: Change) -> Finding | None:
    pair = change.plan.pair
    has_new_texts = any(isinstance(each, Place) and each.record.is_ours for each in change.plan.operations.values())
    if not pair.source.hides_marked_texts or not has_new_texts:
        return None
    records = change.records.by_key
    marked = {without_form(key) for key, (record, *_) in records.items() if record.is_marked}
    if not marked:
        return None
    shown = len(set(map(without_form, records)) - marked)
    total = len(set(map(without_form, pair.strings)))
    message = (
        f"the application will show {shown} of {total} messages, since {len(marked)} are marked as fuzzy; review them, "
        f"release all with `phrasewright sync --to {pair.pairing.to} --approve '*'`, or set mark_for_review = false"
    )
    return Finding(pair.name, pair.pairing.to, "note", message=message, severity="warning")
