"""Strings in nested maps and lists, as JSON, YAML and TOML have them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from phrasewright.files.formats.document import Entry, Unit, plain_segment
from phrasewright.files.formats.plural_forms import are_plural_forms
from phrasewright.files.formats.resource import VERBATIM, Encode, Form, Resource
from phrasewright.files.frameworks.framework import Leaf
from phrasewright.language.codes import languages_in_name
from phrasewright.text.edits import Span
from phrasewright.text.messages.i18next import I18next
from phrasewright_client.segments import Segment

MAX_DEPTH = 200

_FORM_KEY = re.compile(I18next.form_key)
_BESIDE_FORMS = ("description", "hash", "id")
_LOCALE_FOLDERS = frozenset("locale locales lang langs language languages i18n l10n translations messages".split())
_CONFIGURATION = re.compile(
    r"(?i)config|settings|crowdin|l10n|i18n-tasks|pubspec|application|log4j|gradle|phrasewright"
)


@dataclass(slots=True, eq=False)
class Value:
    """A string, a map, a list or something else. `entry` spans its key too."""

    entry: Entry
    label: Span = (0, 0)  # of its key
    span: Span = (0, 0)  # of a string
    text: str | None = None
    encode: Encode = str
    items: list["Value"] = field(default_factory=list)
    is_map: bool = False
    note: str = ""
    is_expression: bool = False  # it is code, and no plain string


def dotted(path: tuple[str, ...]) -> str:
    """A key with dots names the same string as a nested one, unless a file has both."""
    return path[0] if len(path) == 1 else ".".join(map(_escaped, path))


def _escaped(name: str) -> str:
    return name.replace("\\", "\\\\").replace(".", "\\.")


def _quoted(text: str) -> str:
    """JSON's strings are also YAML's and TOML's."""
    return json.dumps(text, ensure_ascii=False)


def _nested_keys(value: Value, path: tuple[str, ...] = ()) -> Iterator[str]:
    if len(path) > 1 and not value.items:
        yield dotted(path)
    for index, item in enumerate(value.items):
        yield from _nested_keys(item, (*path, item.entry.name if value.is_map else str(index)))


def looks_like_a_locale_file(path: Path) -> bool:
    folders = [part.lower() for part in path.parent.parts]
    if _CONFIGURATION.match(path.stem):
        return False
    return bool(
        languages_in_name(path.stem)
        or _LOCALE_FOLDERS & set(folders)
        or languages_in_name("".join(folders[-1:])) & {"en"}
    )


class KeyedTree(Resource):
    repeated_section_hides = True

    def add_tree(self, root: Value) -> None:
        self.root = root.entry
        has_dots = any("." in item.entry.name for item in root.items)
        self._nested_keys = set(_nested_keys(root)) if has_dots else set()
        self._add(root, (), None, {})

    def skips(self, value: Value, path: tuple[str, ...]) -> bool:
        return False

    def _add(self, value: Value, path: tuple[str, ...], owner: Entry | None, siblings: dict[str, str]) -> None:
        """A list is one entry, which `owner` is, since leaving out an item would move the others."""
        if path and self.skips(value, path):
            return
        if not value.is_map and not value.items:
            self._add_scalar(value, path, owner or value.entry, siblings)
            return
        if value.is_map and not owner:
            value.entry.children = [item.entry for item in value.items]
        owner = owner or (None if value.is_map else value.entry)
        groups = {id(forms[0][1]): (key, forms) for key, forms in self._plurals(value, path)} if not owner else {}
        in_plurals = {id(item) for _, forms in groups.values() for _, item in forms}
        names = [item.entry.name for item in value.items]
        is_message = "other" in names and are_plural_forms({"one", *names} - set(_BESIDE_FORMS))
        strings = {item.entry.name: item.text for item in value.items if item.text is not None}
        for index, item in enumerate(value.items):
            if id(item) in groups:
                key, forms = groups[id(item)]
                read = {name: self._form(each, name, path) for name, each in forms}
                self.add_plural(key, read, value.entry.separator, is_ordinal=key.endswith("_ordinal"))
            elif id(item) not in in_plurals and not (is_message and item.entry.name in _BESIDE_FORMS):
                self._add(item, (*path, item.entry.name if value.is_map else str(index)), owner, strings)

    def _add_scalar(self, value: Value, path: tuple[str, ...], entry: Entry, siblings: dict[str, str]) -> None:
        unit = self._unit(value, path)
        if value.is_expression:
            self.expressions[unit.key] = unit.line
        if value.text is None:
            spelled = Segment(VERBATIM + self.text[slice(*value.span)])
            if path and value.span[0] < value.span[1]:
                self.add_constant(replace(unit, segment=spelled), value.span, _quoted, entry)
        else:
            leaf = Leaf(path or ("",), value.text, siblings, self.purpose.path, self.name)
            self.add_string(unit, leaf, value.span, value.encode, entry)

    def _plurals(self, value: Value, path: tuple[str, ...]) -> Iterator[tuple[str, list[tuple[str, Value]]]]:
        """Yield a map of forms, as in Rails, or keys that end in them, as in i18next."""
        strings = [item for item in value.items if item.text is not None and item.entry.name not in _BESIDE_FORMS]
        names = {item.entry.name for item in strings}
        if are_plural_forms(names) or self._is_plural_in_source(dotted(path), names, strings):
            yield dotted(path), [(item.entry.name, item) for item in strings]
            return
        by_stem: dict[str, list[tuple[str, Value]]] = defaultdict(list)
        for item in strings:
            if "_" in item.entry.name and (named := _FORM_KEY.fullmatch(item.entry.name)):
                by_stem[named[1]].append((named[2], item))
        for stem, forms in by_stem.items():
            names = {name for name, _ in forms}
            if are_plural_forms(names) or self._is_plural_in_source(
                dotted((*path, stem)), names, [i for _, i in forms]
            ):
                yield dotted((*path, stem)), forms

    def _is_plural_in_source(self, key: str, names: set[str], forms: list[Value]) -> bool:
        """Without `one`, these may be ordinary keys. A translation's are read as its source's were."""
        if self.purpose.plural_keys is not None:
            return key in self.purpose.plural_keys and "other" in names and are_plural_forms({"one", *names})
        has_count = any("count" in (form.text or "").lower() for form in forms)
        return has_count and "other" in names and are_plural_forms({"one", *names})

    def _form(self, value: Value, name: str, path: tuple[str, ...]) -> Form:
        start = self.text.rfind(name, *value.label)
        return Form(self._unit(value, path), value.span, value.encode, value.entry, (start, start + len(name)))

    def _unit(self, value: Value, path: tuple[str, ...]) -> Unit:
        key = dotted(path)
        if len(path) == 1 and "." in key and (key in self._nested_keys or _escaped(key) in self.purpose.source_keys):
            key = _escaped(key)
        return Unit(plain_segment(value.text or ""), self.line_at(value.span[0]), key, key, note=value.note)
