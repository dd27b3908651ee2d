"""gettext's PO and POT files."""

import re
from collections.abc import Collection, Iterator, Sequence

from anyascii import anyascii

from phrasewright.files.encoding import decode
from phrasewright.files.formats.document import Document, Entry, Outcome, Target, Unit
from phrasewright.files.formats.plural_forms import form_key
from phrasewright.files.formats.po_syntax import PoEntry, PoReader, field_lines, obsolete_entries
from phrasewright.language.codes import base_language, is_language_code
from phrasewright.language.plurals import gettext_forms, gettext_rule
from phrasewright.text.edits import Edit, edited
from phrasewright.text.messages.showing_count import singular_with_count, with_sample
from phrasewright_client.segments import Segment

# A template's "CHARSET", and ASCII, which could hold no translation, are read and written as UTF-8.
_CHARSET = rb'(?m)^"Content-Type:[^\n]*charset=(?!CHARSET|(?:US-)?ASCII)([\w.-]+)'
_FLAGS = dict.fromkeys("c objc python php perl awk lua javascript java-printf".split(), "c") | {"java": "java"}
_TEMPLATE_HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
_TRANSLATORS_OWN = re.compile(r"(?m)^#(?![.:,]).*\n|^#, *fuzzy *\r?\n|(?<=^#), *fuzzy(?=,)")
_NOT_TEXT = ("translator-credits", "translator_credits", "Your names", "Your emails")


class Po(Document):
    name = "po"
    suffixes = (".po", ".pot")
    hides_marked_texts = True
    is_bilingual = True
    keys_are_sources = True
    tools_borrow_texts = True

    @classmethod
    def source_from(cls, own: bytes | None, catalogues: Sequence[bytes]) -> bytes:
        """Return a template with the messages that the extractor last merged into a catalogue."""
        text, encoding = decode(own if own and own.strip() else max(catalogues, key=len), _CHARSET)
        entries = [_TEMPLATE_HEADER]
        for entry in PoReader(text, encoding).entries():
            if entry.fields["msgid"]:
                start = entry.start if entry.own_start is None else entry.own_start
                before = _TRANSLATORS_OWN.sub("", text[start : entry.targets[0]])
                entries.append(before + ('msgstr[0] ""\nmsgstr[1] ""\n' if entry.plural_source else 'msgstr ""\n'))
        return "\n".join(entries).encode()

    def decoded(self) -> tuple[str, str]:
        return decode(self.data, _CHARSET)

    def read(self) -> None:
        to, entries = self.purpose.to, PoReader(self.text, self.encoding).entries()
        self._header = next((e for e in entries if not e.fields["msgid"] and "msgctxt" not in e.fields), None)
        self._header_text = self._header.fields.get("msgstr", "") if self._header else ""
        self._to, language = to.replace("-", "_"), self._field("Language").partition("@")[0]
        language = language if is_language_code(language) else ""
        self.source_languages = {self._field("X-Source-Language")} - {"", "C"}
        texts = [entry for entry in entries if entry.fields["msgid"] and entry.fields["msgid"] not in _NOT_TEXT]
        is_begun = any(text for entry in texts for key, text in entry.fields.items() if key.startswith("msgstr"))
        # In the source language's own catalogue, a msgid may be only a key.
        self.holds_source_text = base_language(language) == base_language(self.purpose.source) != base_language(to)
        self.target_languages = {language} - {""} if is_begun and not self.holds_source_text else set()

        self.plural_rule = self._field("Plural-Forms")
        is_own_rule = base_language(language) == base_language(to) or (is_begun and not language)
        if not is_own_rule or not gettext_forms(self.plural_rule):
            self.plural_rule = gettext_rule(to)
        self.plural_rule = self.purpose.plural_rule or self.plural_rule
        self._forms = gettext_forms(self.plural_rule) or []
        self._entries: list[tuple[PoEntry, slice]] = []
        children: list[Entry] = []
        self.root = Entry("", self.first, len(self.text), children=children, inner_start=self.first)
        self._keys_with_context = {_joined(entry) for entry in entries if "msgctxt" in entry.fields}
        for entry in entries:
            first, fields = len(self.units), entry.fields
            key = self._key(entry)
            if fields["msgid"] and fields["msgid"] not in _NOT_TEXT:
                self.units += self._read_entry(entry, key)
                self._entries.append((entry, slice(first, len(self.units))))
            start = entry.start if entry.own_start is None else entry.own_start
            children.append(Entry(key, start, entry.targets[1], [unit.key for unit in self.units[first:]]))
        self.choose_syntax("rst" if sum(".rst" in entry.places for entry in texts) > len(texts) / 2 else "interface")

    def _key(self, entry: PoEntry) -> str:
        """A msgid with a bar in it is not the message that has a context."""
        key = _joined(entry)
        is_taken = key in self._keys_with_context or f"|{key}" in self.purpose.source_keys
        return f"|{key}" if is_taken and "msgctxt" not in entry.fields else key

    def revived(self, keys: Collection[str]) -> bytes:
        wanted = set(keys) - {self._key(entry) for entry, _ in self._entries}
        edits = []
        for span, text, entry in obsolete_entries(self.text, self.encoding):
            if (key := self._key(entry)) in wanted:
                wanted.remove(key)
                edits.append((*span, text))
        return self.encoded(edited(self.text, edits)) if edits else self.data

    def retired(self, keys: Collection[str]) -> bytes:
        edits = []
        for entry, units in self._entries:
            if entry.has_translators_comment and all(unit.key in keys for unit in self.units[units]):
                lines = self.text[entry.start : entry.targets[1]].splitlines(keepends=True)
                edits.append((entry.start, entry.targets[1], "".join(f"#~ {line}" for line in lines)))
                edits += [(start, end, "") for start, end in entry.previous_lines]
        return self.encoded(edited(self.text, edits)) if edits else self.data

    def fitted(self, text: str, source: Unit) -> str:
        """msgfmt refuses a translation that does not begin and end as its source does."""
        original = source.segment.text
        if (original[:1] == "\n", original[-1:] == "\n") == (text[:1] == "\n", text[-1:] == "\n"):
            return text
        return "\n" * original.startswith("\n") + text.strip("\n") + "\n" * original.endswith("\n")

    def refusal(self, unit: Unit) -> str:
        written = unit.key + unit.segment.text
        if lacking := [character for character in written if not character.encode(self.encoding, "ignore")]:
            return f"the file's charset, {self.encoding}, has no {lacking[0]!r}; `msgconv --to-code=UTF-8` converts it"
        return ""

    def encoded(self, text: str) -> bytes:
        """PO has no escape for a character that its charset lacks, so the nearest ASCII stands in."""
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:
            return "".join(map(self._encodable, text)).encode(self.encoding)

    def _encodable(self, character: str) -> str:
        if character.encode(self.encoding, "ignore"):
            return character
        return anyascii(character).replace("\\", "\\\\").replace('"', '\\"')

    def _field(self, name: str) -> str:
        match = re.search(rf"(?mi)^{name}:(.*)", self._header_text)
        return match[1].strip() if match else ""

    def _read_entry(self, entry: PoEntry, key: str) -> Iterator[Unit]:
        fields, line, is_fuzzy = entry.fields, self.line_at(entry.start), "fuzzy" in entry.flags
        own = [text for name, text in fields.items() if name.startswith("msgstr") and text and self.holds_source_text]
        singular, plural = (own[0], own[-1]) if own else (fields["msgid"], fields.get("msgid_plural", ""))
        sources: dict[int | None, Segment] = {None: Segment(singular)}
        if "msgid_plural" in fields:
            sources = dict(enumerate(with_sample(Segment(singular), Segment(plural), each) for each in self._forms))
        flagged = (_FLAGS.get(flag.removesuffix("-format")) for flag in entry.flags if flag.endswith("-format"))
        syntax = next(filter(None, flagged), "")
        for form, segment in sources.items():
            yield Unit(
                segment,
                line,
                key if form is None else form_key(key, form),
                fields.get("msgctxt", ""),
                form,
                " ".join(entry.notes),
                syntax,
                existing=None if self.holds_source_text else fields.get(_keyword(form)) or None,
                is_reviewed=not is_fuzzy,
                is_guess=is_fuzzy and bool(entry.previous_lines),
                general_source=plural,
                needs_count=form is not None and self._forms[form].needs_count,
                with_count=None if form is None else singular_with_count(segment, Segment(plural), self._forms[form]),
                source_spans=(entry.plural_source,) if entry.plural_source else (),
            )

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        edits = list(self._write_header())
        for entry, units in self._entries:
            edits += self._write_entry(entry, self.units[units], outcomes[units])
        return self.encoded(edited(self.text, edits))

    def _write_entry(self, entry: PoEntry, units: Sequence[Unit], outcomes: Sequence[Outcome]) -> Iterator[Edit]:
        new = [outcome for outcome in outcomes if isinstance(outcome, Target)]
        if not new and not self.holds_source_text:
            return
        fields = {
            _keyword(unit.plural_form): outcome.text if isinstance(outcome, Target) else unit.existing or ""
            for unit, outcome in zip(units, outcomes, strict=True)
        }
        if any(entry.fields.get(keyword) != text for keyword, text in fields.items()):
            lines = [line for keyword, text in fields.items() for line in field_lines(keyword, text)]
            yield *entry.targets, self.newline.join(lines)
        yield from ((start, end, "") for start, end in entry.previous_lines)
        yield from self._mark_fuzzy(entry, len(new) < len(units) or not all(target.is_reviewed for target in new))

    def _mark_fuzzy(self, entry: PoEntry, is_fuzzy: bool) -> Iterator[Edit]:
        if is_fuzzy == ("fuzzy" in entry.flags):
            return
        if not entry.flag_lines:
            yield entry.start, entry.start, f"#, fuzzy{self.newline}"
        for index, ((start, end), flags) in enumerate(entry.flag_lines):
            flags = ["fuzzy"] * (is_fuzzy and index == 0) + [flag for flag in flags if flag != "fuzzy"]
            yield (start, end, f"#, {', '.join(flags)}") if flags else (start, end + len(self.newline), "")

    def _write_header(self) -> Iterator[Edit]:
        changes = {"Language": self.label_for(self._field("Language"), self._to), "Plural-Forms": self.plural_rule}
        if self.encoding.upper() == "UTF-8" and "utf-8" not in self._field("Content-Type").lower():
            changes["Content-Type"] = "text/plain; charset=UTF-8"
        if not self._header:
            changes |= {"MIME-Version": "1.0", "Content-Transfer-Encoding": "8bit"}
        text = self._header_text.removesuffix("\n") + "\n" if self._header_text else ""
        for name, value in changes.items():
            if self._field(name) != value:
                text, found = re.subn(rf"(?mi)^{name}:.*", f"{name}: {value}", text)
                text += "" if found else f"{name}: {value}\n"
        lines = field_lines("msgstr", text)
        if not self._header:
            yield self.first, self.first, self.newline.join(['msgid ""', *lines, "", ""])
        elif text != self._header_text:
            yield *self._header.targets, self.newline.join(lines)
            yield from self._mark_fuzzy(self._header, False)


def _joined(entry: PoEntry) -> str:
    if "msgctxt" in entry.fields:
        return f"{entry.fields['msgctxt']}|{entry.fields['msgid']}"
    return entry.fields["msgid"]


def _keyword(form: int | str | None) -> str:
    return "msgstr" if form is None else f"msgstr[{form}]"
