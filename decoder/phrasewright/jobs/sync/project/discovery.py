"""Finds a project's locale files. The translations that exist say where targets lie, and which languages there are."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import HEAD_BYTES, format_of, is_structured, read_document, read_file
from phrasewright.files.frameworks.framework import Layout
from phrasewright.files.frameworks.registry import FRAMEWORKS, is_never_translated
from phrasewright.jobs.sync.project.boundary import why_out_of_bounds
from phrasewright.jobs.sync.project.language_lists import project_of
from phrasewright.jobs.sync.project.listing import Foreign, project_files
from phrasewright.jobs.sync.project.sites import Site, find_sites
from phrasewright.jobs.sync.project.targets import LANGUAGE_FIELD
from phrasewright.language.codes import base_language
from phrasewright.language.locale_names import SLOT, code_of, language_slots

_NOT_BY_DEFAULT = ("text", "jsonl", "docx", "html")
_DOCUMENTS = ("markdown", "mdx")
_NEVER_WRITTEN_BY_HAND = (".mo", ".qm", ".svg", ".pdf", ".zip", ".dart", ".css")
_SERVED_AS_IT_IS = re.compile(r"(?:^|/)(?:static|public|assets|wwwroot)/")
_MANY_LANGUAGES = 5


@dataclass
class Found:
    source: str
    target: str
    languages: set[str]  # that it has been translated into
    format: str = ""
    skipped: str = ""  # why it is not taken


@dataclass
class Discovery:
    names: list[str]  # all of the project's files
    found: list[Found] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)

    @property
    def taken(self) -> list[Found]:
        return [each for each in self.found if not each.skipped]

    def languages(self) -> set[str]:
        translated: list[Found | Site] = [*self.taken, *self.sites]
        return {code for each in translated for code in each.languages}

    def skip_what_is_for_other_languages(self, targets: list[str]) -> None:
        """A file that exists in a few odd languages fills a library's gaps, and a new one would not be loaded."""
        total = len(self.languages())
        wanted = set(map(base_language, targets))
        for each in self.taken:
            if 0 < len(each.languages) < total / 5 and wanted.isdisjoint(map(base_language, each.languages)):
                each.skipped = f"only {len(each.languages)} of the {total} languages have it, and none of the targets"


def discover(root: Path, source: str) -> Discovery:
    discovery = Discovery(project_files(root), sites=find_sites(project_of(root, (), source)))
    foreign = Foreign(root)
    finder = _Finder(root, source, discovery.names)
    for found in finder.candidates([name for name in discovery.names if not foreign.reason(name)]):
        found.skipped = foreign.reason(found.source)
        if not any(site.holds(found.source) for site in discovery.sites) and finder.examine(found):
            discovery.found.append(found)
    discovery.found += _with_unknown_codes(discovery)
    _skip_libraries(discovery.taken)
    _skip_what_nobody_translates(discovery.taken)
    return discovery


class _Finder:
    def __init__(self, root: Path, source: str, names: list[str]) -> None:
        self._root = root
        self._source = source
        self._names = set(names)
        self._by_pattern: dict[str, dict[str, str]] = defaultdict(dict)  # each language's name, by its code
        for name in names:
            if is_structured(Path(name)) and not name.endswith(_NEVER_WRITTEN_BY_HAND):
                for pattern, spelled in language_slots(name):
                    self._by_pattern[pattern][code_of(spelled)] = spelled

    def candidates(self, own_names: list[str]) -> list[Found]:
        layouts = [layout for framework in FRAMEWORKS for layout in framework.layouts(own_names)]
        layouts += [*self._named_sources(), *self._unnamed_sources()]
        by_target: dict[str, Found] = {}
        sources: set[str] = set()
        for source, target, _ in layouts:
            pattern = LANGUAGE_FIELD.sub(SLOT, target)
            is_usable = not re.search(r"[{}*]", pattern)
            if is_usable and pattern not in by_target and (source not in sources or source.endswith(".pot")):
                codes = self._by_pattern.get(pattern, ())
                languages = {code for code in codes if base_language(code) != base_language(self._source)}
                by_target[pattern] = Found(source, target, languages)
                sources.add(source)
        return sorted(by_target.values(), key=lambda each: each.source)

    def _named_sources(self) -> Iterator[Layout]:
        for pattern, names in self._by_pattern.items():
            own = [code for code in names if base_language(code) == base_language(self._source)]
            if not own or (pattern.endswith(".xml") and f"values-{SLOT}/" in pattern):
                continue
            code = min(own, key=lambda each: (each != self._source, "-" in each, not each.endswith("-US"), each))
            yield Layout(pattern.replace(SLOT, names[code]), pattern.replace(SLOT, self._field(pattern, names)))

    def _unnamed_sources(self) -> Iterator[Layout]:
        conventions = [pair for framework in FRAMEWORKS for pair in framework.unnamed_sources.items()]
        for name in sorted(self._names):
            for pattern, target in conventions:
                if match := re.fullmatch(pattern, name):
                    yield Layout(name, match.expand(target))
        # As README.md is to README.de.md and README.fr.md.
        for pattern, names in self._by_pattern.items():
            source = re.sub(rf"[._-]{SLOT}|{SLOT}/", "", pattern)
            # One name alone may be a word, as in `user_id.json` or `jquery.min.js`.
            has_evidence = len(names) > 1 or (f".{SLOT}." in pattern and len(base_language(min(names))) == 2)
            if source in self._names and has_evidence:
                yield Layout(source, pattern.replace(SLOT, self._field(pattern, names)))

    def _field(self, pattern: str, names: dict[str, str]) -> str:
        regional = [name for name in names.values() if re.search("[-_][A-Za-z]{2}$", name)]
        if regional:
            is_posix = 2 * sum("_" in name for name in regional) > len(regional)
        else:
            is_posix = bool(re.search(rf"_{SLOT}|\.po$|\.php$|_locales/", pattern))
            is_posix = is_posix or any(each.wants_underscores(pattern, self._names) for each in FRAMEWORKS)
        return "{posix}" if is_posix else "{lang}"

    def examine(self, found: Found) -> bool:
        """Say whether it is a locale file at all. One that we cannot read is given its reason."""
        if LANGUAGE_FIELD.search(found.source):
            found.format = Path(found.source).suffix[1:]
            return True
        path = Path(found.source)
        if not (self._root / path).is_file():
            return False
        if cause := why_out_of_bounds(self._root, path):
            found.skipped = f"it {cause}"
            return True
        reader = format_of(path, read_file(self._root / path, HEAD_BYTES))
        if reader is None:
            found.skipped = found.skipped or f"this kind of {path.suffix} file is not supported"
            return bool(found.languages) or bool(re.search(r"(?:^|/)(?:langs?|locales?|i18n)/", found.source))
        found.format = reader.name
        if not found.languages and not reader.is_for_translation(path):
            return False
        if reader.name in _NOT_BY_DEFAULT:
            found.skipped = found.skipped or f"{path.suffix} files are translated only when they are listed"
            return bool(found.languages)
        if is_never_translated(path):
            found.skipped = found.skipped or "its name says that it is not translated"
        return bool(found.skipped) or self._has_text(found)

    def _has_text(self, found: Found) -> bool:
        path = Path(found.source)
        data = read_file(self._root / path)
        to = "fr" if base_language(self._source) == "de" else "de"
        try:
            document = read_document(data, found.format, Purpose(to, self._source, path=path))
        except InputError as error:
            found.skipped = f"it cannot be read: {error}"
            return True
        if document.holds_all_languages:
            codes = document.languages_in(data)
            found.languages = {code for code in codes if base_language(code) != base_language(self._source)}
        return bool(document.units or found.languages) or found.format not in ("android", "resx", "properties")


def _with_unknown_codes(discovery: Discovery) -> list[Found]:
    """Return the files that lie among the translations under a name such as uk-UK, which is no language's."""
    found = []
    for each in discovery.taken:
        texts = LANGUAGE_FIELD.split(each.target)[::2]
        pattern = re.compile(r"([a-z]{2}[-_@][\w@-]{2,8})".join(map(re.escape, texts)))
        for match in filter(None, map(pattern.fullmatch, discovery.names)) if len(texts) > 1 else ():
            if not code_of(match[1]):
                advice = f'names = {{ {match[1][:2]} = "{match[1]}" }} in its [[files]] entry takes it in'
                found.append(Found(match[0], "", set(), skipped=f"{match[1]} is no language's code; {advice}"))
    return found


def _skip_libraries(taken: list[Found]) -> None:
    """A library that was copied into the static files brings its own set of languages."""
    others = [each for each in taken if not _SERVED_AS_IT_IS.search(each.source)]
    own = {base_language(code) for each in others for code in each.languages}
    for each in taken:
        unknown = set(map(base_language, each.languages)) - own
        if len(own) >= _MANY_LANGUAGES and len(unknown) > len(own):
            each.skipped = f"it has {len(unknown)} languages that the project has not, so it seems to be a library's"


def _skip_what_nobody_translates(taken: list[Found]) -> None:
    """Where a source does not name its language, only its translations, or its like's, show that it is one."""
    translated = [each for each in taken if each.languages]
    formats = {each.format for each in translated}
    names = {PurePosixPath(each.source).name for each in translated}
    for each in taken:
        if each.languages or each.source == each.target or language_slots(each.source) or each.source.endswith(".pot"):
            continue
        if each.format in _DOCUMENTS:
            site = each.target.partition("{")[0]
            if translated and not any(other.target.startswith(site) for other in translated):
                each.skipped = "the project has translations, but none of its documents"
        elif each.format in formats and PurePosixPath(each.source).name not in names:
            each.skipped = "the project translates other such files, and nobody this one"
