"""The rules of `sync`: what happens to each string of one language. docs/sync.md has them as a table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import form_key, form_suffix, without_form
from phrasewright.files.formats.resource import VERBATIM
from phrasewright.files.memories.memory import problem_with, syntax_of
from phrasewright.jobs.sync.authors import Text, record_for, translates
from phrasewright.jobs.sync.config import Config, matches
from phrasewright.jobs.sync.gaps import deliberate_gaps
from phrasewright.jobs.sync.lock import Record, digest
from phrasewright.jobs.sync.operations import FilePlan, Operation
from phrasewright.jobs.sync.pair import FilePair, is_blank
from phrasewright.jobs.sync.similarity import most_similar
from phrasewright.jobs.sync.wording import earlier_spelling, gist, source_digest, why_unfit
from phrasewright.language.plurals import CATEGORIES, categories
from phrasewright.text.messages.checking import syntax_error

_LEAST_SIMILARITY = 75


def fits(record: Record, source: Unit) -> bool:
    """Whether a text is current. A person's stays so through a change that touches no word."""
    if translates(record, source):
        return True
    if record.source_text is None and not record.is_ours and not source.is_constant:
        # Format 1 kept only a digest.
        record = record._replace(source_text=earlier_spelling(source.segment.text, record.source))
    if record.source_text is None or source.is_constant or gist(record.source_text) != gist(source.segment.text):
        return False
    # The case of a variable or of a link matters.
    return not why_unfit(record.source_text, source, record.source_text, "")


class _Homeless:
    """The texts whose source is no longer at their key, by that source."""

    def __init__(self, texts: Iterable[Text]) -> None:
        self._by_source: dict[str, list[Text]] = defaultdict(list)
        self.claimed: dict[Text, str] = {}  # with the file that each has gone to
        for text in texts:
            # What was pruned never had a source, and returns to its key.
            self._by_source[text.record.source or f"{text.file} {text.key}"].append(text)
            if text.record.source_text:
                self._by_source[gist(text.record.source_text)].append(text)

    def claim(self, file: str, source: Unit, only_its_own: bool = False) -> Text | None:
        if not self._by_source or is_blank(source.segment.text):
            return None
        found = self._by_source.get(source_digest(source), []) + self._by_source.get(gist(source.segment.text), [])
        found = [text for text in found if _may_serve(text, file, source)]
        found += self._by_source.get(f"{file} {source.key}", [])
        found = [text for text in found if text not in self.claimed]
        if only_its_own:
            found = [text for text in found if (text.file, text.key) == (file, source.key) and not text.record.is_ours]
        if not found:
            return None
        best = min(found, key=lambda text: (text.record.is_ours, text.key != source.key, text.file != file))
        self.claimed[best] = file
        return best


def _may_serve(text: Text, file: str, source: Unit) -> bool:
    if source.is_constant:
        # A value such as `true` says nothing about where it belongs.
        return text.file == file and _last_name(text.key) == _last_name(source.key) and fits(text.record, source)
    return form_suffix(text.key) == form_suffix(source.key) and fits(text.record, source)


def _last_name(key: str) -> str:
    return key.rpartition(".")[2].rstrip("0123456789")


class Rules:
    """`spare` are the texts in no file of the plans: those that were set aside, and those of files with no source."""

    def __init__(self, config: Config, plans: Sequence[FilePlan], spare: Iterable[Text], prunes_unknown: bool) -> None:
        self._config = config
        self._plans = plans
        self._prunes_unknown = prunes_unknown
        self._unsourced = {plan.pair.name: _keys_with_no_text(plan.pair) for plan in plans}
        self._gaps = {plan.pair.name: deliberate_gaps(plan.pair) for plan in plans}
        in_files = [text for plan in plans for text in plan.texts.values() if self._is_homeless(plan.pair, text)]
        self._homeless = _Homeless([*in_files, *spare])

    def apply(self) -> None:
        """Fills each plan. A text goes to its own key before any other may have it."""
        for only_its_own in (True, False):
            for plan in self._plans:
                for key, source in plan.pair.strings.items():
                    if key not in plan.operations and (operation := self._by_source(plan, source, only_its_own)):
                        plan.add(operation)
        for plan in self._plans:
            similar = self._similar_texts(plan)
            for key, source in plan.pair.strings.items():
                if key not in plan.operations:
                    plan.add(self._for_new_source(plan, source, similar.get(key)))
        for plan in self._plans:
            plan.operations = {key: plan.operations[key] for key in plan.pair.strings}
            for key, text in plan.texts.items():
                if key not in plan.pair.strings:
                    plan.add(self._for_text_alone(plan, text))
            self._yield_to_the_targets_shape(plan)

    def _is_homeless(self, pair: FilePair, text: Text) -> bool:
        if not text.is_known or text.fault or pair.ignores(text.key) or text.key in self._unsourced[pair.name]:
            return False
        source = pair.strings.get(text.key)
        if source is None:
            return True
        if source.is_constant and text.key not in pair.groups:
            return False
        return not fits(text.record, source)

    def _by_source(self, plan: FilePlan, source: Unit, only_its_own: bool) -> Operation | None:
        """For a string whose source has a translation somewhere."""
        pair, key = plan.pair, source.key
        old = plan.texts.get(key)
        if pair.ignores(key) or key in self._gaps[pair.name]:
            return Operation("leave", key, source=source, old=old)
        is_current = old is not None and not old.fault and fits(old.record, source)
        if old and is_current and not old.record.is_ours:
            return _kept(source, old)
        # Only in a list does a value move up or down. Elsewhere it is the person's, whatever its source has become.
        if old and source.is_constant and not is_current and key not in pair.groups:
            return None
        # A fresh edit goes before an older text.
        if old and old.news == "conflict" and key not in pair.groups:
            return None
        # Our own text never hides the person's that was here before.
        if found := self._homeless.claim(pair.name, source, only_its_own):
            return self._placed(plan, source, found, record_for(source, found.record))
        if old is None or not is_current:
            return None
        if not source.is_constant and (problem := problem_with(source, old.text, tags=False)):
            return Operation("translate", key, "broken", problem, source, old, must_go=True)
        return _kept(source, old)

    def _placed(self, plan: FilePlan, source: Unit, text: Text, record: Record) -> Operation:
        old = plan.texts.get(source.key)
        if text.record.is_outdated and not record.is_outdated:
            record = record._replace(is_marked=False)
        reason, origin = "moved", f"from {text.file}"
        if text.aside:
            reason, origin = "returned", ""
        elif text.file == plan.pair.name:
            origin = f"from {plan.pair.label(text.key)!r}"
        if plan.pair.source.name == "po":
            text = replace(text, text=_with_line_ends_of(source.segment.text, text.text))
        return Operation("place", source.key, reason, origin, source, old, text, record)

    def _similar_texts(self, plan: FilePlan) -> dict[str, Text]:
        """Where a key is its text or its place in a list, a changed source has a new key. By that key."""
        pair = plan.pair
        if len(plan.operations) == len(pair.strings):
            return {}
        left = {
            key: text.record.source_text
            for key, text in plan.texts.items()
            if text.record.source_text
            and not text.is_constant
            and text not in self._homeless.claimed
            and self._is_homeless(pair, text)
            and (key not in pair.strings or key in plan.operations)
        }
        came = {
            key: source.segment.text
            for key, source in pair.strings.items()
            if key not in plan.operations and not source.is_constant and self._is_vacant(plan, key)
        }
        found = {}
        for suffix in {form_suffix(key) for key in left}:
            old = {key: text for key, text in left.items() if form_suffix(key) == suffix}
            new = {key: text for key, text in came.items() if form_suffix(key) == suffix}
            for old_key, key in most_similar(old, new, _LEAST_SIMILARITY).items():
                if _is_named_by_content(old_key, key, pair):
                    found[key] = plan.texts[old_key]
        return found

    def _is_vacant(self, plan: FilePlan, key: str) -> bool:
        old = plan.texts.get(key)
        return old is None or bool(old.fault) or old.record.is_ours or old in self._homeless.claimed

    def _for_new_source(self, plan: FilePlan, source: Unit, similar: Text | None) -> Operation:
        """For a string whose source nothing translates yet."""
        pair, key = plan.pair, source.key
        old = plan.texts.get(key)
        has_moved = old in self._homeless.claimed
        if source.is_constant:
            return _for_constant(pair, source, old, has_moved)
        if (
            old
            and not old.fault
            and (error := syntax_error(syntax_of(source), source.segment.text, source.segment.markup))
        ):
            return Operation("leave", key, "failed", f"its source does not parse: {error}", source, old)
        if similar:
            judged = self._for_changed_source(source, similar)
            if judged.action == "keep" and judged.record:
                self._homeless.claimed[similar] = pair.name
                placed = self._placed(plan, source, similar, judged.record)
                return replace(placed, reason=judged.reason, detail=judged.detail)
        if old and not old.fault and not old.record.is_ours and not has_moved:
            return self._for_changed_source(source, old)
        if matches(key, pair.pairing.rule.copied):
            return _copied(pair, source, old, "copied")
        if old is None and _is_served_by_other(plan, source):
            return Operation("leave", key, source=source)
        if old is None or has_moved:
            return Operation("translate", key, "missing", source=source, old=old, must_go=True)
        if old.fault:
            detail = {"missing": "", "copy": "it is a copy of the source"}.get(old.fault, f"it is a tool's {old.fault}")
            is_wrong = old.fault == "missing" and not translates(old.record, source)
            return Operation("translate", key, "missing", detail, source, old, must_go=is_wrong)
        return Operation("translate", key, "stale", source=source, old=old, must_go=True)

    def _for_changed_source(self, source: Unit, old: Text) -> Operation:
        """For a text that is not ours."""
        record, key = old.record, source.key
        if old.is_constant and old.text.startswith(VERBATIM):
            return _kept(source, old)  # such as an alias, which has no words to be outdated
        if old.news == "conflict" and not problem_with(source, old.text, tags=False):
            return replace(
                _kept(source, old), reason="conflict", detail="edited, and its source changed too; it is kept"
            )
        if cause := why_unfit(record.source_text, source, old.text, self._config.source):
            return Operation("translate", key, "unfit", cause, source, old, must_go=True)
        if record.author == "unknown":
            return Operation("translate", key, "stale", source=source, old=old, must_go=True)
        detail = (
            "its source has changed" if record.source_text is None else f"it translates {record.source_text[:200]!r}"
        )
        if self._config.outdated == "replace":
            return Operation("translate", key, "replaced", detail, source, old)
        outdated = record._replace(is_outdated=True, is_marked=True)
        return Operation("keep", key, "outdated", detail, source, old, record=outdated)

    def _for_text_alone(self, plan: FilePlan, old: Text) -> Operation:
        """For a text whose key the source does not have."""
        pair, key = plan.pair, old.key
        if pair.ignores(key) or key in self._unsourced[pair.name] or pair.is_in_place:
            return Operation("leave", key, old=old)
        if old in self._homeless.claimed:
            return Operation("remove", key, old=old)
        if old.is_known or _has_lost_its_plural(plan, key):
            return Operation("remove", key, "removed", old=old)
        if self._prunes_unknown and not _is_a_variant(pair, key):
            return Operation("remove", key, "pruned", old=old)
        # The lock remembers a translator's own paragraph, so that it is never taken for a new source's.
        return Operation("keep", key, old=old, record=old.record if pair.has_paragraphs else None)

    def _yield_to_the_targets_shape(self, plan: FilePlan) -> None:
        """A translator may have made a plural of a plain string, say. To add the source's there would replace that."""
        for source_keys, target_keys in plan.pair.unlike_entries:
            own = [plan.operations[key] for key in target_keys if key not in source_keys and key in plan.texts]
            staying = [each for each in own if each.action != "remove" and each.old and not is_blank(each.old.text)]
            if not staying or not source_keys:
                continue
            if plan.pair.source.is_bilingual:
                # A catalogue's entry must have the template's shape.
                for each in staying:
                    plan.add(Operation("remove", each.key, "removed", "its source has other forms", old=each.old))
                continue
            for key in source_keys:
                if key not in plan.texts:
                    plan.add(Operation("leave", key, source=plan.pair.strings[key]))


def _kept(source: Unit, old: Text) -> Operation:
    record = record_for(source, old.record)
    if old.record.is_outdated:
        record = record._replace(is_marked=False)  # its source is back
    reason = "edited" if old.news == "conflict" else old.news
    if source.is_constant:
        reason = ""
    return Operation("keep", source.key, reason, source=source, old=old, record=record)


def _copied(pair: FilePair, source: Unit, old: Text | None, reason: str) -> Operation:
    record = record_for(source, Record("", "", "machine"))
    copy = Text(pair.name, source.key, source.segment.text, record)
    return Operation("place", source.key, reason, source=source, old=old, new=copy, record=record)


def _for_constant(pair: FilePair, source: Unit, old: Text | None, has_moved: bool) -> Operation:
    """For a source that is empty, an alias, or a value of the program."""
    if old is None or has_moved:
        return _copied(pair, source, old, "")
    # What still equals the old source follows it.
    if old.record.source == digest(old.text) and old.record.is_ours and not is_blank(source.segment.text):
        return _copied(pair, source, old, "copied")
    return Operation("leave", source.key, source=source, old=old)


def _keys_with_no_text(pair: FilePair) -> set[str]:
    """The target's keys for which the source has an entry that holds no text."""
    found = set()
    for source_keys, target_keys in pair.unlike_entries:
        is_one_value = len(source_keys) == 1 and pair.strings[source_keys[0]].is_constant
        if not source_keys or (is_one_value and source_keys[0] not in target_keys):
            found.update(target_keys)
    return found


def _is_named_by_content(old_key: str, key: str, pair: FilePair) -> bool:
    if old_key in pair.groups.get(key, ()) or _last_name(old_key) == _last_name(key) == "":
        return True
    stem = without_form(key)
    source = pair.strings[key]
    is_sentence = source.plural_form is not None and " " in stem
    return pair.source.name == "po" or is_sentence or source.segment.text in stem.replace("\\.", ".")


def _is_served_by_other(plan: FilePlan, source: Unit) -> bool:
    """French and its kin have a form for whole millions. Where people did without it, ours would hide their text."""
    other = plan.texts.get(form_key(without_form(source.key), "other"))
    if source.plural_form != "many" or other is None or other.record.is_ours or other.fault:
        return False
    sample = categories(plan.pair.purpose.to).get("many")
    return sample is not None and sample.number == "1000000"


def _has_lost_its_plural(plan: FilePlan, key: str) -> bool:
    """A form that only the target had goes with the others."""
    stem = without_form(key)
    if stem == key or stem in plan.pair.plurals:
        return False
    forms = (plan.texts.get(form_key(stem, form)) for form in CATEGORIES)
    return any(form.is_known for form in forms if form)


def _is_a_variant(pair: FilePair, key: str) -> bool:
    """One language's own plural form, or its own context, such as i18next's `friend_female`."""
    stem = without_form(key)
    return any(name in pair.strings or name in pair.plurals for name in (stem, stem.rpartition("_")[0]))


def _with_line_ends_of(source: str, text: str) -> str:
    """msgfmt refuses a translation that does not begin and end as its source does."""
    if (source[:1] == "\n", source[-1:] == "\n") == (text[:1] == "\n", text[-1:] == "\n"):
        return text
    return "\n" * source.startswith("\n") + text.strip("\n") + "\n" * source.endswith("\n")
