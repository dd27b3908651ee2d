"""What a file's other languages say about the strings that it lacks.

de-AT inherits them from de, and a value that all translators have left as it is is no text.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.checking import analysis_of, refusal_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.registry import read_document, read_file
from phrasewright.files.frameworks.registry import falls_back
from phrasewright.jobs.sync.plan.operations import FilePlan, Leave, Reason, Translate
from phrasewright.jobs.sync.plan.rules import copied
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.project.targets import translations_by
from phrasewright.jobs.sync.reading.authors import digest_of, translates
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank
from phrasewright.jobs.sync.record.lock import Lock
from phrasewright.jobs.sync.record.records import FileRecords
from phrasewright.language.codes import base_language, is_pseudo
from phrasewright.language.locale_names import parents_of
from phrasewright.language.table import respelled
from phrasewright.quality.checks.language import is_sentence
from phrasewright.quality.profiles import Profile
from phrasewright_client.request import split_formality

_COMPLETE = 0.8  # of its parent's strings
_USUALLY_COMPLETE = ("pt", "zh")  # their variants differ in most sentences
_LEAST_WITNESSES = 3
_MOST_WITNESSES = 6


class _OtherLanguage:
    """The same file in another language."""

    def __init__(self, pair: FilePair, root: Path, path: Path, language: str, lock: Lock) -> None:
        to = split_formality(language)[0]
        purpose = replace(pair.translation_purpose, to=to, plural_rule="")
        units = read_document(read_file(inside(root, path)), pair.pairing.format, purpose).translations()
        self.texts = {
            key: unit.existing
            for key, unit in units.items()
            if unit.existing and key in pair.strings and not is_blank(unit.existing)
        }
        records = lock.files.get((path.as_posix(), language), FileRecords()).by_key
        self.by_people = {}
        for key, text in self.texts.items():
            known = records.get(key, ())
            unchanged = [each for each in known if each.target == digest_of(units[key])]
            is_ours = any(each.is_ours for each in unchanged)
            is_outdated = unchanged and not any(translates(each, pair.strings[key]) for each in unchanged)
            if units[key].is_reviewed and not is_ours and not is_outdated:
                self.by_people[key] = text


def heed_other_languages(plan: FilePlan, root: Path, config: Config, lock: Lock) -> None:
    pair = plan.pair
    if not pair.has_keys or not _missing(plan) or is_pseudo(pair.pairing.to):
        return
    if base_language(pair.pairing.to) == base_language(config.source):
        _inherit_from_the_source(plan)
        return
    paths = translations_by(pair.pairing.pattern, root)
    for parent in parents_of(pair.pairing.to):
        if parent in paths and paths[parent] != pair.pairing.target:
            _inherit(plan, _read(pair, root, paths[parent], parent, lock))
        elif parent in config.targets:
            _inherit(plan, None)
    _copy_what_all_leave(plan, root, paths, lock)


def _read(pair: FilePair, root: Path, path: Path, language: str, lock: Lock) -> _OtherLanguage | None:
    try:
        return _OtherLanguage(pair, root, path, language, lock)
    except InputError:
        return None  # it is reported when its own language is synced


def _missing(plan: FilePlan) -> list[Translate]:
    return [each for each in plan.operations.values() if isinstance(each, Translate) and each.reason is Reason.MISSING]


def _falls_back(pair: FilePair) -> bool:
    syntax = next((unit.syntax for unit in pair.units if unit.syntax), "")
    return falls_back(pair.pairing.source, pair.pairing.format, syntax)


def _absent(plan: FilePlan) -> list[Translate]:
    """A plural or a list falls back only as a whole."""
    absent = {each.source.key: each for each in _missing(plan) if each.old is None}
    return [
        each for key, each in absent.items() if not any(other in plan.texts for other in plan.pair.groups.get(key, ()))
    ]


def _leave(plan: FilePlan, operations: Sequence[Translate]) -> None:
    for operation in operations:
        for key in plan.pair.groups.get(operation.source.key, [operation.source.key]):
            plan.operations[key] = Leave(plan.pair.strings[key])


def _place(plan: FilePlan, operation: Translate, text: str) -> None:
    plan.operations[operation.source.key] = copied(plan.pair, operation.source, operation.old, text)


def _inherit_from_the_source(plan: FilePlan) -> None:
    """Fill a variant such as en-GB beside en. No model translates between them."""
    if _falls_back(plan.pair):
        _leave(plan, _absent(plan))
    for operation in _missing(plan):
        _place(plan, operation, operation.source.segment.text)


def _inherit(plan: FilePlan, parent: _OtherLanguage | None) -> None:
    if parent and not parent.texts:
        return  # such as the empty file that Flutter needs beside a region's
    if _falls_back(plan.pair) and not _is_kept_complete(plan, parent):
        _leave(plan, _absent(plan))
    # A person's words go before the model's, unless the two differ in their form of address.
    if parent is None or split_formality(plan.pair.pairing.to)[1]:
        return
    missing = {each.source.key: each for each in _missing(plan)}
    usable = {
        key: text
        for key, text in parent.by_people.items()
        if key in missing
        and text != plan.pair.strings[key].segment.text
        and not refusal_of(plan.pair.strings[key], text, Profile.CORRECTION, plan.pair.purpose)
    }
    for key, text in usable.items():
        if all(other in usable for other in plan.pair.groups.get(key, ())):
            _place(plan, missing[key], respelled(text, plan.pair.pairing.to))


def _is_kept_complete(plan: FilePlan, parent: _OtherLanguage | None) -> bool:
    to = plan.pair.pairing.to
    own = {key: text.text for key, text in plan.texts.items() if not text.is_constant}
    if split_formality(to)[1]:
        return True  # few frameworks know that de_formal is German
    if not own:
        return base_language(to) in _USUALLY_COMPLETE
    if parent is None:
        return len(own) >= _COMPLETE * len(plan.pair.strings)
    # A file of differences does not repeat its parent.
    repeated = sum(parent.texts.get(key) == text for key, text in own.items())
    reference = (parent.by_people or parent.texts).keys()
    return repeated > max(len(own) / 2, 2) or len(reference & own.keys()) >= _COMPLETE * max(len(reference), 2)


def _copy_what_all_leave(plan: FilePlan, root: Path, paths: dict[str, Path], lock: Lock) -> None:
    pair = plan.pair
    doubtful = [each for each in _missing(plan) if _may_be_a_value(each.source)]
    skipped = base_language(pair.purpose.source), base_language(pair.purpose.to)
    others = {
        base_language(code): code for code in paths if base_language(code) not in skipped and not is_pseudo(code)
    }.values()
    if not doubtful or len(others) < _LEAST_WITNESSES:
        return
    fullest = sorted(others, key=lambda code: -(root / paths[code]).stat().st_size)[:_MOST_WITNESSES]
    relatives = (_read(pair, root, paths[code], code, lock) for code in fullest)
    witnesses = [each for each in relatives if each and not _fills_gaps_with_the_source(pair, each)]
    for operation in doubtful:
        source = operation.source.segment.text
        theirs = [each.by_people[operation.source.key] for each in witnesses if operation.source.key in each.by_people]
        if len(theirs) >= _LEAST_WITNESSES and set(theirs) == {source}:
            _place(plan, operation, source)


def _may_be_a_value(source: Unit) -> bool:
    return len(source.segment.text) < 60 and not is_sentence(analysis_of(source))


def _fills_gaps_with_the_source(pair: FilePair, relative: _OtherLanguage) -> bool:
    """As Crowdin's exports do. Then an English word there shows nothing."""
    copied_sources = (
        pair.strings[key] for key, text in relative.texts.items() if text == pair.strings[key].segment.text
    )
    copies = sum(is_sentence(analysis_of(source)) for source in copied_sources)
    return copies > len(relative.texts) / 500
