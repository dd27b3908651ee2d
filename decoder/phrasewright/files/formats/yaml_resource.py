"""YAML locale files. In Rails's, all is under one key, which names the language."""

import json
import re
from pathlib import Path

from phrasewright.files.formats.document import Entry
from phrasewright.files.formats.keyed_tree import KeyedTree, Value, looks_like_a_locale_file
from phrasewright.files.formats.yaml_tree import read_yaml
from phrasewright.language.codes import base_language, language_named, languages_in_name
from phrasewright.language.locale_names import code_of

_ALIAS = re.compile(r"[:,\[{-]\s*\*[^\s*]")


class YamlResource(KeyedTree):
    name = "yaml"
    suffixes = (".yml", ".yaml")

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        return looks_like_a_locale_file(path)

    def read_strings(self) -> None:
        documents = read_yaml(self.text, self.first)
        if len(documents) > 1:
            raise self.broken(documents[1].entry.start, "a second document begins; a locale file has one")
        root = documents[0] if documents else Value(Entry("", 0, 0), is_map=True)
        if len(root.items) == 1 and self._is_language(root.items[0]):
            root = root.items[0]
            self.source_languages = {code_of(root.entry.name) or root.entry.name}
            to = self.purpose.own_name if code_of(self.purpose.own_name) else self.purpose.to.replace("_", "-")
            quote = self.text[root.label[0]]
            # To YAML 1.1, Norwegian's code is false.
            self.fixed_edits.append(
                (*root.label, f"{quote}{to}{quote}" if quote in "'\"" else json.dumps(to) if to == "no" else to)
            )
        self.add_tree(root)
        self.has_references = bool(_ALIAS.search(self.text))

    def _is_language(self, value: Value) -> bool:
        """A short key such as `id` is also a language's code, so it must be one that the file may be in."""
        likely = {"en", base_language(self.purpose.source), base_language(self.purpose.to)}
        is_likely = base_language(code_of(value.entry.name) or value.entry.name) in likely | languages_in_name(
            self.purpose.path.stem
        )
        return value.text is None and is_likely and bool(language_named(value.entry.name) or code_of(value.entry.name))
