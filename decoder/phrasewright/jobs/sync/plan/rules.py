"""The rules of `sync`: what happens to each string of one language. docs/reference/rules.md has them as a table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from phrasewright.files.checking import analysis_of, refusal_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import form_key, form_suffix, without_form
from phrasewright.jobs.sync.plan.adapting import bare_wording
from phrasewright.jobs.sync.plan.changed_sources import fits, for_changed_source, kept
from phrasewright.jobs.sync.plan.loose_texts import LooseTexts, last_name
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Leave, Operation, Place, Reason, Remove, Translate
from phrasewright.jobs.sync.project.settings import Config, matches
from phrasewright.jobs.sync.reading.authors import News, Text, record_for, translates
from phrasewright.jobs.sync.reading.faults import Fault
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank
from phrasewright.jobs.sync.reading.lineage import OWN
from phrasewright.jobs.sync.reading.similarity import most_similar
from phrasewright.jobs.sync.record.digests import digest, spelling
from phrasewright.jobs.sync.record.records import Record
from phrasewright.language.plurals import CATEGORIES, categories
from phrasewright.quality.profiles import Profile

_LEAST_SIMILARITY = 75
_FAULTS = {
    Fault.STAND_IN: "",
    Fault.COPY: "it is a copy of the source",
    Fault.STUB: "it is a tool's stub",
    Fault.GUESS: "it is a tool's guess",
}


class Rules:
    """`spare` are the texts in no file of the plans: those that were set aside, and those of files with no source."""

    def __init__(self, config: Config, plans: Sequence[FilePlan], spare: Iterable[Text], prunes_unknown: bool) -> None:
        self._config = config
        self._plans = plans
        self._prunes_unknown = prunes_unknown
        self._unsourced = {plan.pair.name: _keys_with_no_text(plan.pair) for plan in plans}
        unsettled = ((plan.pair, text) for plan in plans for text in plan.texts.values() if not text.is_settled)
        in_files = [text for pair, text in unsettled if self._is_loose(pair, text)]
        hidden = [text for plan in plans for text in plan.hidden if not text.fault]
        self._loose = LooseTexts([*in_files, *hidden, *spare])
        self._earlier = {plan.pair.name: plan.pair.records.earlier for plan in plans}

    def apply(self) -> None:
        """Fills each plan. A text goes to its own key before any other may have it."""
        waiting = [(plan, self._keep_what_is_settled(plan)) for plan in self._plans]
        for only_its_own in (True, False):
            for plan, sources in waiting:
                for key, source in sources.items():
                    if key not in plan.operations and (operation := self._by_source(plan, source, only_its_own)):
                        plan.operations[key] = operation
        for plan, sources in waiting:
            similar = self._similar_texts(plan)
            for key, source in sources.items():
                if key not in plan.operations:
                    plan.operations[key] = self._for_new_source(plan, source, similar.get(key))
        for plan in self._plans:
            plan.operations = {key: plan.operations[key] for key in plan.pair.strings}
            for key, text in plan.texts.items():
                if key not in plan.pair.strings:
                    plan.operations[key] = self._for_text_alone(plan, text)
            self._yield_to_the_targets_shape(plan)

    def _keep_what_is_settled(self, plan: FilePlan) -> dict[str, Unit]:
        """Keep people's settled texts that no other text competes with, and return the remaining strings."""
        pair = plan.pair
        remaining = {}
        for key, source in pair.strings.items():
            old = plan.texts.get(key)
            is_a_persons = old and old.is_settled and old.record.author == "person"
            if (
                old
                and is_a_persons
                and not (pair.ignores(key) or key in plan.gaps or self._loose.candidates(pair.name, source))
            ):
                plan.operations[key] = Keep(source, old, old.record)
            else:
                remaining[key] = source
        return remaining

    def _is_loose(self, pair: FilePair, text: Text) -> bool:
        # Where nothing is translated, the source that stands in for a text follows its key as a text does.
        is_unusable = text.fault and (pair.pairing.is_target or text.fault is not Fault.STAND_IN)
        if not text.is_known or is_unusable or pair.ignores(text.key) or text.key in self._unsourced[pair.name]:
            return False
        source = pair.strings.get(text.key)
        if source is None:
            return True
        if source.is_constant and text.key not in pair.groups:
            return False
        return not fits(text.record, source) and not _is_reformatted(pair, text)

    def _by_source(self, plan: FilePlan, source: Unit, only_its_own: bool) -> Operation | None:
        """Return the operation for a string whose source has a translation somewhere."""
        pair, key = plan.pair, source.key
        old = plan.texts.get(key)
        if pair.ignores(key) or key in plan.gaps:
            return Leave(source, old)
        is_current = old is not None and not old.fault and (fits(old.record, source) or _is_reformatted(pair, old))
        candidates = self._loose.candidates(pair.name, source)
        if old and is_current and not old.record.is_ours:
            edit = next((text for text in candidates if self._is_an_edit_of(old, text)), None)
            if edit:
                return self._placed(plan, source, edit, record_for(source, edit.record))
            if old.news is News.EDITED and refusal_of(source, old.text, Profile.CHECK, pair.purpose):
                old = replace(old, record=old.record._replace(is_broken=True))
            return kept(source, old)
        # Only in a list does a value move up or down. Elsewhere it is the person's, whatever its source has become.
        if old and source.is_constant and not is_current and key not in pair.groups:
            return None
        # A fresh edit goes before an older text.
        if old and old.news is News.EDITED_AND_SOURCE_CHANGED and key not in pair.groups:
            return None
        # Our own text never hides the person's that was here before.
        for text in candidates:
            is_its_own = (text.file, text.key) == (pair.name, key) and not text.record.is_ours
            if is_its_own or not (only_its_own or (is_current and text.record.is_ours)):
                return self._placed(plan, source, text, record_for(source, text.record))
        if old is None or not is_current or (only_its_own and any(map(self._is_from_elsewhere, candidates))):
            return None
        if not source.is_constant and (problem := refusal_of(source, old.text, Profile.CHECK, pair.purpose)):
            return Translate(source, old, Reason.BROKEN, problem, must_go=True)
        return kept(source, old)

    def _is_an_edit_of(self, moved: Text, text: Text) -> bool:
        """Say whether `moved` came from the key under which another branch has since written `text`."""
        if text.record.is_ours or text.aside or text.news is News.CAME_BACK or moved.news is News.EDITED:
            return False
        states = self._earlier.get(text.file, {}).get(text.key, ())
        is_origin = any(each.has_moved and each.target == moved.record.target for each in states)
        return is_origin and text.record.target != moved.record.target

    def _is_from_elsewhere(self, text: Text) -> bool:
        """A person's text that a merge has left under a former key, or as a second paragraph, goes before ours."""
        states = self._earlier.get(text.file, {}).get(text.key, ())
        is_second = text.key.startswith(OWN) or any(each.has_moved for each in states)
        return not text.record.is_ours and not text.aside and is_second

    def _placed(self, plan: FilePlan, source: Unit, text: Text, record: Record) -> Place:
        self._loose.claimed.add(text)
        if text.record.is_outdated and not record.is_outdated:
            record = record._replace(is_marked=False)
        reason, origin = Reason.MOVED, f"from {text.file}"
        if text.aside:
            reason, origin = Reason.RETURNED, ""
        elif text.file == plan.pair.name:
            origin = f"from {plan.pair.label(text.key)!r}"
        new = replace(text, text=plan.pair.source.fitted(text.text, source))
        return Place(source, plan.texts.get(source.key), new, record, reason, origin)

    def _similar_texts(self, plan: FilePlan) -> dict[str, Text]:
        """Return the texts whose source has changed along with its key, by the new key."""
        pair = plan.pair
        if len(plan.operations) == len(pair.strings):
            return {}
        left = {
            key: text.record.source_text
            for key, text in plan.texts.items()
            if not text.is_settled
            and text.record.source_text
            and not text.record.is_ours
            and not text.is_constant
            and text not in self._loose.claimed
            and self._is_loose(pair, text)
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
                if _is_named_by_content(old_key, old[old_key], key, pair):
                    found[key] = plan.texts[old_key]
            old = {key: text for key, text in old.items() if plan.texts[key] not in found.values()}
            new = {key: text for key, text in new.items() if key not in found}
            found |= {key: plan.texts[old_key] for old_key, key in _with_the_same_words(old, new, pair).items()}
        return found

    def _is_vacant(self, plan: FilePlan, key: str) -> bool:
        old = plan.texts.get(key)
        return old is None or bool(old.fault) or old.record.is_ours or old in self._loose.claimed

    def _for_new_source(self, plan: FilePlan, source: Unit, similar: Text | None) -> Operation:
        """Decide for a string whose source nothing translates yet."""
        pair, key = plan.pair, source.key
        old = plan.texts.get(key)
        has_moved = old in self._loose.claimed
        if source.is_constant:
            return _for_constant(pair, source, old, has_moved)
        if old and not old.fault and (error := analysis_of(source).error):
            return Leave(source, old, Reason.FAILED, f"its source does not parse: {error}")
        if similar:
            judged = for_changed_source(source, similar, self._config, pair.purpose)
            if not isinstance(judged, Translate):
                placed = self._placed(plan, source, similar, judged.record)
                new = replace(placed.new, text=plan.pair.source.fitted(judged.text, source))
                return replace(placed, new=new, reason=judged.reason, detail=judged.detail)
        if old and not old.fault and not old.record.is_ours and not has_moved:
            return for_changed_source(source, old, self._config, pair.purpose)
        if matches(key, pair.pairing.rule.copied):
            return copied(pair, source, old, source.segment.text)
        if old is None and _is_served_by_other(plan, source):
            return Leave(source)
        if old is None or has_moved:
            return Translate(source, old, Reason.MISSING, must_go=True)
        if old.fault:
            is_wrong = old.fault is Fault.STAND_IN and not translates(old.record, source)
            return Translate(source, old, Reason.MISSING, _FAULTS[old.fault], must_go=is_wrong)
        detail = "it is our translation of an earlier source" if old.news is News.CAME_BACK else ""
        return Translate(source, old, Reason.STALE, detail, must_go=True)

    def _for_text_alone(self, plan: FilePlan, old: Text) -> Operation:
        """Decide for a text whose key the source does not have."""
        pair, key = plan.pair, old.key
        if pair.ignores(key) or key in self._unsourced[pair.name] or pair.is_in_place:
            return Leave(None, old)
        if old in self._loose.claimed:
            return Remove(None, old, has_moved=True)
        if old.is_known or _has_lost_its_plural(plan, key):
            return Remove(None, old, Reason.REMOVED)
        if self._prunes_unknown and not _is_a_variant(pair, key):
            return Remove(None, old, Reason.PRUNED)
        # The lock remembers a translator's own paragraph, so that it is never taken for a new source's.
        return Keep(None, old, old.record) if pair.has_paragraphs else Leave(None, old)

    def _yield_to_the_targets_shape(self, plan: FilePlan) -> None:
        """A translator may have made a plural of a plain string, say. To add the source's there would replace that."""
        for source_keys, target_keys in plan.pair.unlike_entries:
            own = [plan.texts[key] for key in target_keys if key not in source_keys and key in plan.texts]
            staying = [
                text for text in own if not isinstance(plan.operations[text.key], Remove) and not is_blank(text.text)
            ]
            if not staying or not source_keys:
                continue
            if plan.pair.source.is_bilingual:
                # A catalogue's entry must have the template's shape.
                for text in staying:
                    plan.operations[text.key] = Remove(None, text, Reason.REMOVED, "its source has other forms")
                continue
            for key in source_keys:
                if key not in plan.texts:
                    plan.operations[key] = Leave(plan.pair.strings[key])


def copied(pair: FilePair, source: Unit, old: Text | None, text: str, reason: Reason = Reason.COPIED) -> Place:
    record = record_for(source, Record("", "", "machine"))
    return Place(source, old, Text(pair.name, source.key, text, record), record, reason)


def _is_reformatted(pair: FilePair, old: Text) -> bool:
    """A formatter has rewrapped or respelled a page's paragraph, which gives no cause to translate it again."""
    source = pair.strings[old.key]
    before = old.record.source_text
    return (
        pair.has_paragraphs and before is not None and spelling(before, source) == spelling(source.segment.text, source)
    )


def _for_constant(pair: FilePair, source: Unit, old: Text | None, has_moved: bool) -> Operation:
    """Decide for a source that is empty, an alias, or a value of the program."""
    if old is None or has_moved:
        return copied(pair, source, old, source.segment.text, Reason.NONE)
    # What still equals the old source follows it.
    if old.record.source == digest(old.text) and old.record.is_ours and not is_blank(source.segment.text):
        return copied(pair, source, old, source.segment.text)
    return Leave(source, old)


def _keys_with_no_text(pair: FilePair) -> set[str]:
    """Return the target's keys for which the source has an entry that holds no text."""
    found = set()
    for source_keys, target_keys in pair.unlike_entries:
        is_one_value = len(source_keys) == 1 and pair.strings[source_keys[0]].is_constant
        if not source_keys or (is_one_value and source_keys[0] not in target_keys):
            found.update(target_keys)
    return found


def _with_the_same_words(old: dict[str, str], new: dict[str, str], pair: FilePair) -> dict[str, str]:
    """Map each old key to the one new key whose source differs only in its variables, tags or links."""
    if not old or not new or not pair.has_keys:
        return {}
    like = pair.strings[next(iter(new))]
    keys: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, sources in enumerate((old, new)):
        for key, text in sources.items():
            keys[bare_wording(analysis_of(like, text))][side].append(key)
    return {ours[0]: theirs[0] for words, (ours, theirs) in keys.items() if words and len(ours) == len(theirs) == 1}


def _is_named_by_content(old_key: str, old_source: str, key: str, pair: FilePair) -> bool:
    if old_key in pair.groups.get(key, ()) or last_name(old_key) == last_name(key) == "":
        return True
    stem = without_form(key)
    source = pair.strings[key]
    is_sentence = source.plural_form is not None and " " in stem
    # One key may hold its text by chance, as timer_episodes_label holds "episodes".
    named = ((source.segment.text, stem), (old_source, without_form(old_key)))
    hold_their_texts = all(text in name.replace("\\.", ".") for text, name in named)
    return pair.source.keys_are_sources or is_sentence or hold_their_texts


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
    """Say whether it is one language's own plural form or context, such as i18next's `friend_female`."""
    stem = without_form(key)
    return any(name in pair.strings or name in pair.plurals for name in (stem, stem.rpartition("_")[0]))
