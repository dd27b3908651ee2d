"""Which file is translated into which, by the entries of phrasewright.toml."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.registry import FORMATS, HEAD_BYTES, format_of, read_file
from phrasewright.files.frameworks.registry import is_never_translated
from phrasewright.files.output import real
from phrasewright.jobs.sync.project.boundary import inside, why_out_of_bounds
from phrasewright.jobs.sync.project.listing import project_files
from phrasewright.jobs.sync.project.patterns import WILDCARD, carried_over, compiled, is_excluded, with_wildcards
from phrasewright.jobs.sync.project.settings import CONFIG_NAME, Config, FileRule
from phrasewright.language.codes import is_pseudo
from phrasewright.language.locale_names import SLOT, code_of, language_slots, spellings_of, usual_variant

LANGUAGE_FIELD = re.compile(r"\{(lang|posix|android)\}")
_FIELD = re.compile(r"(?<!\{)\{(\w*)\}")
_LONG_CODES = ("ast", "ceb", "ckb", "fil", "kab", "yue")
_FILE_FIELDS = ("name", "stem", "suffix", "path")


@dataclass(frozen=True)
class Pairing:
    """A source file and one of its translations, both relative to the project's folder."""

    source: Path
    target: Path
    to: str
    format: str
    rule: FileRule
    folder: Path | None  # that a pattern of sources begins with
    pattern: str  # the target, with only its language left open
    own_name: str  # what the target's path calls its language
    catalogues: tuple[Path, ...] = ()  # where there is no source file: those whose keys are the source
    is_target: bool = True  # otherwise its language is only kept up, and nothing is translated

    @cached_property
    def name(self) -> str:
        """The target's in the lock. macOS may spell an accent as two characters."""
        return unicodedata.normalize("NFC", self.target.as_posix())


def translations_by(pattern: str, root: Path) -> dict[str, Path]:
    """Return the files that a pattern has, by their language."""
    return {code_of(name): path for name, path in _files_by(pattern, root).items() if code_of(name)}


def _files_by(pattern: str, root: Path) -> dict[str, Path]:
    """Return the files that a pattern has, by what stands in the language's place."""
    inside(root, pattern)
    texts = LANGUAGE_FIELD.split(pattern)[::2]
    names = re.compile("([^/]+)".join(map(re.escape, texts)))
    found = {}
    for path in sorted(root.glob("*".join(re.sub(r"[\[*?]", r"[\g<0>]", text) for text in texts))):
        match = names.fullmatch(path.relative_to(root).as_posix())
        if match and match.groups() and path.is_file() and not why_out_of_bounds(root, path.relative_to(root)):
            found[match[1]] = path.relative_to(root)
    return found


def pairings(config: Config, root: Path) -> list[Pairing]:
    finder = _Finder(config, root)
    found = [each for number, rule in enumerate(config.files) for each in finder.of_rule(rule, number)]
    # A pattern such as docs/**/*.md may also match the translations.
    translations = (each for each in found if each.is_target or each.to != config.source)
    targets = {real(root / each.target) for each in translations if each.target != each.source}
    found = [each for each in found if each.folder is None or real(root / each.source) not in targets]
    _check_targets([each for each in found if each.is_target], config, root)
    return _without_others_in_use(found, root)


def _without_others_in_use(found: Sequence[Pairing], root: Path) -> list[Pairing]:
    """Leave out a kept-up file that is a source or a target, or a link to another."""
    taken = {_on_any_disk(root / each.source) for each in found if not each.catalogues}
    taken |= {_on_any_disk(root / each.target) for each in found if each.is_target}
    kept = []
    for each in sorted(found, key=lambda each: not each.is_target and (root / each.target).is_symlink()):
        path = _on_any_disk(root / each.target)
        if each.is_target or path not in taken or FORMATS[each.format].holds_all_languages:
            kept.append(each)
            taken.add(path)
    return kept


def _check_targets(found: Sequence[Pairing], config: Config, root: Path) -> None:
    sources = {str(each.source) for each in found if not each.catalogues}
    inputs = [*sources, CONFIG_NAME, *config.memory, config.glossary or CONFIG_NAME, "phrasewright.lock"]
    read = {_on_any_disk(root / name) for name in inputs}
    written: set[str] = set()
    for each in found:
        if FORMATS[each.format].holds_all_languages and each.source == each.target:
            continue
        path = _on_any_disk(root / each.target)
        if path in read:
            raise InputError(f"{CONFIG_NAME}: the target {each.target} is also an input")
        if path in written:
            cause = "would be written twice, at least where case is ignored; put {lang} or {path} into it"
            raise InputError(f"{CONFIG_NAME}: the target {each.target} {cause}")
        if cause := why_out_of_bounds(root, each.target):
            raise InputError(f"{CONFIG_NAME}: the target {each.target} {cause}")
        written.add(path)


def _on_any_disk(path: Path) -> str:
    """On Windows and macOS, names that differ only in case or in Unicode form are one file."""
    return unicodedata.normalize("NFC", str(real(path))).casefold()


class _Finder:
    def __init__(self, config: Config, root: Path) -> None:
        self._config = config
        self._root = root

    @cached_property
    def _files(self) -> list[str]:
        return project_files(self._root)

    def of_rule(self, rule: FileRule, number: int) -> Iterator[Pairing]:
        try:
            _check_rule(rule)
            if LANGUAGE_FIELD.search(rule.source):
                yield from self._of_catalogues(rule)
            else:
                yield from self._of_sources(rule)
        except InputError as error:
            raise InputError(f"{CONFIG_NAME}: files.{number}: {error}") from error

    def _of_sources(self, rule: FileRule) -> Iterator[Pairing]:
        parts = Path(rule.source).parts
        fixed = next((index for index, part in enumerate(parts) if "*" in part), None)
        folder = None if fixed is None else Path(*parts[:fixed])
        patterns = {source: _pattern(rule, source, folder) for source in self._sources(rule)}
        patterns = _without_translations(patterns, rule, self._has_a_source)
        names = {to: self._name_of(to, rule, list(patterns.values())) for to in self._config.targets}
        for source, pattern in patterns.items():
            format_name = self._format_of(source, rule)
            for to, usual_name in names.items():
                own_name = self._name_of(to, rule, [pattern], usual_name)
                target = Path(LANGUAGE_FIELD.sub(own_name.replace("\\", "/"), pattern))
                yield Pairing(source, target, to, format_name, rule, folder, pattern, own_name)
            for to, own_name, target in self._others(rule, pattern, source, format_name):
                yield Pairing(source, target, to, format_name, rule, folder, pattern, own_name, is_target=False)

    def _has_a_source(self, pattern: str) -> bool:
        return (self._root / pattern.replace(SLOT, self._config.source)).is_file()

    def _others(self, rule: FileRule, pattern: str, source: Path, format_name: str) -> Iterator[tuple[str, str, Path]]:
        """Yield the language, its name and the file of each translation that is kept up and is no target's.

        A page is left to its translators, since it cannot follow its source without new text.
        """
        reader = FORMATS[format_name]
        if not self._config.upkeep or not reader.has_keys:
            return
        files = _files_by(pattern, self._root)
        if reader.holds_all_languages:
            with suppress(InputError):  # a broken file is reported when it is synced
                files = dict.fromkeys(sorted(reader.languages_in(read_file(inside(self._root, source)))), source)
        codes = {name: code for code, name in rule.names.items()}
        for name, path in files.items():
            to = codes.get(name) or code_of(name)
            is_other = to and to != self._config.source and to not in self._config.targets and not is_pseudo(to)
            if is_other and self._config.keeps_up(to) and not is_excluded(path.as_posix(), self._config.exclude):
                yield to, name, path

    def _of_catalogues(self, rule: FileRule) -> Iterator[Pairing]:
        """Each translation holds its own source, as in Django."""
        existing = translations_by(rule.source, self._root)
        if not existing:
            raise InputError(f"there is no file {rule.source}")
        catalogues = tuple(existing.values())
        format_name = self._format_of(catalogues[0], rule)
        for to in dict.fromkeys(self._config.targets):
            own_name = self._name_of(to, rule, [rule.target])
            target = Path(LANGUAGE_FIELD.sub(own_name, rule.target))
            yield Pairing(target, target, to, format_name, rule, None, rule.target, own_name, catalogues)
        for to, own_name, path in self._others(rule, rule.target, catalogues[0], format_name):
            yield Pairing(path, path, to, format_name, rule, None, rule.target, own_name, catalogues, is_target=False)

    def _sources(self, rule: FileRule) -> list[Path]:
        inside(self._root, rule.source)
        if "*" in rule.target and rule.source.startswith("*"):
            # A search of the whole project must not find the copies in its build output.
            found = [Path(name) for name in self._files if compiled(rule.source).fullmatch(name)]
        elif "*" in rule.source:
            found = sorted(each.relative_to(self._root) for each in self._root.glob(rule.source))
        else:
            found = [Path(rule.source)]
        found = [each for each in found if (self._root / each).is_file()]
        if not found:
            raise InputError(f"there is no file {rule.source}")
        excluded = [*self._config.exclude, *rule.exclude]
        return [each for each in found if not is_excluded(each.as_posix(), excluded) and not is_never_translated(each)]

    def _format_of(self, source: Path, rule: FileRule) -> str:
        known = format_of(source, read_file(inside(self._root, source), HEAD_BYTES))
        if not (name := rule.format or (known and known.name)):
            raise InputError(f'the type of {source} is not known; name it with format = "..."')
        return name

    def _name_of(self, to: str, rule: FileRule, patterns: Sequence[str], otherwise: str = "") -> str:
        """The name that an existing file has goes first."""
        names = names_of(to, rule, self._config.targets)
        for name in names if len(names) > 1 else ():
            if any((self._root / LANGUAGE_FIELD.sub(name, pattern)).is_file() for pattern in patterns):
                return name
        return otherwise or names[0]


def _without_translations(
    patterns: dict[Path, str], rule: FileRule, has_a_source: Callable[[str], bool]
) -> dict[Path, str]:
    """A pattern of sources may also match translations, such as a.ja.md beside a.md, in any language."""
    slotted = {LANGUAGE_FIELD.sub(SLOT, pattern) for pattern in patterns.values()}
    languages = set()
    for source in patterns if len(patterns) > 1 else ():
        for pattern, name in language_slots(source.as_posix()):
            is_beside_a_named_source = (
                f".{SLOT}." in pattern and f".{name}." not in rule.source and has_a_source(pattern)
            )
            # A folder such as `bin` or `new` is also the code of some language.
            may_be_a_word = len(name) == 3 and f"/{SLOT}/" in f"/{pattern}" and name not in _LONG_CODES
            # In en/a.json, whose target is {lang}/a.json, the language is the source's own.
            is_anothers_target = pattern in slotted and pattern != LANGUAGE_FIELD.sub(SLOT, patterns[source])
            if is_beside_a_named_source or (is_anothers_target and not may_be_a_word):
                languages.add(name)
    # Such a language's pages whose sources are gone are no sources either.
    translations = _names_of_targets(rule, languages)
    return {
        source: pattern
        for source, pattern in patterns.items()
        if not languages or not translations.fullmatch(source.as_posix())
    }


def names_of(to: str, rule: FileRule, targets: Sequence[str]) -> list[str]:
    if to in rule.names:
        return [rule.names[to]]
    field = LANGUAGE_FIELD.search(rule.target)
    kind = field[1] if field else "lang"
    is_gettext = rule.target.endswith(".po") and "django" not in rule.target.rpartition("/")[2]
    names = spellings_of(to, kind, is_gettext)
    if usual_variant(to) not in [each.replace("_", "-") for each in targets]:
        names += spellings_of(usual_variant(to), kind, is_gettext)
    return [name for name in dict.fromkeys(names) if name == to or name not in targets] or names[:1]


def _check_rule(rule: FileRule) -> None:
    if Path(rule.source).is_absolute():
        raise InputError("give the source relative to the project's folder")
    for field in _FIELD.findall(rule.target):
        if field not in _FILE_FIELDS and not LANGUAGE_FIELD.fullmatch(f"{{{field}}}"):
            fields = ", ".join(f"{{{each}}}" for each in ("lang", "posix", "android", *_FILE_FIELDS))
            raise InputError(f"the target has {{{field}}}; it may use {fields}")
    wildcards = WILDCARD.findall(rule.target)
    if wildcards != WILDCARD.findall(rule.source)[: len(wildcards)] or (wildcards and re.search(r"[?\[]", rule.source)):
        raise InputError("the target's wildcards must be the source's * and **, in the same order")
    if LANGUAGE_FIELD.search(rule.source) and (rule.source != rule.target or wildcards):
        raise InputError("a source with a language in it is its own target, so both must be the same, with no wildcard")


def _pattern(rule: FileRule, source: Path, folder: Path | None) -> str:
    fields = {"name": source.name, "stem": source.stem, "suffix": source.suffix}
    fields["path"] = source.relative_to(source.parent if folder is None else folder).as_posix()
    fields |= {name: f"{{{name}}}" for name in ("lang", "posix", "android")}
    return carried_over(rule.source, source.as_posix(), rule.target).format_map(fields)


def is_named_like_a_target(name: str, to: str, rule: FileRule, targets: Sequence[str]) -> bool:
    """Say whether the rule would write this file, if its source existed."""
    return bool(_names_of_targets(rule, names_of(to, rule, targets)).fullmatch(name))


def _names_of_targets(rule: FileRule, languages: Iterable[str]) -> re.Pattern[str]:
    pattern = ""
    for index, part in enumerate(_FIELD.split(rule.target)):
        if index % 2 == 0:
            pattern += with_wildcards(part)
        elif part in _FILE_FIELDS:
            pattern += ".*" if part == "path" else "[^/]*"
        else:
            pattern += f"(?:{'|'.join(map(re.escape, languages))})"
    return re.compile(pattern)
