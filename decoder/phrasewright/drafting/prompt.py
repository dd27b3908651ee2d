"""What is sent for one string, and how the translation is taken from the reply."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from string import Formatter
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.dates import format_timedelta

from phrasewright.drafting.profiles import PromptProfile
from phrasewright.language.codes import base_language, full_language_name, standard_tag
from phrasewright.quality.segments import Original

_LONGEST_FACT = 1000
_SPANS = timedelta(days=3), timedelta(hours=-5)
_THOUGHTS = re.compile(r"(?s)\A.*?</think>")  # some chat templates write the opening tag themselves
_QUOTED = re.compile(r"""(?s)["“„«「'](?P<text>[^"“”„«»「」]*)["”“»」']""")


class Prompt(NamedTuple):
    user: str
    most_tokens: int
    system: str = ""
    is_chat: bool = True  # or else `user` is a text to continue
    stop: Sequence[str] = ()
    grammar: str = ""
    structured: Mapping[str, str] | None = None  # the user's turn for a server that refuses it as plain text


@dataclass(frozen=True)
class Question:
    original: Original
    profile: PromptProfile
    formality: str
    instructions: str
    sibling: tuple[str, str] | None = None  # another form of its plural, with the translation that it was given

    def prompt(self, fault: str = "", grammar: str = "") -> Prompt:
        """`fault` is what was wrong with the last answer."""
        profile = self.profile
        fields = self._fields(fault)
        text = fields["text"]
        structured = {
            "type": "text",
            "text": text,
            "source_lang_code": fields["source_code"],
            "target_lang_code": fields["target_code"],
        }
        return Prompt(
            _filled(profile.parts, fields),
            _most_tokens(self.original),
            _filled([profile.system, profile.system_with_instructions], fields),
            profile.is_chat,
            () if profile.is_chat else (f"\n{fields['source']}:", "\n\n" if "\n" in text else "\n"),
            grammar,
            structured if profile.has_structured_form else None,
        )

    def draft_in(self, reply: str) -> str:
        source = self.original.segment.text
        if "think>" not in source:
            reply = _THOUGHTS.sub("", reply)
        text = reply.strip()
        if (quoted := _QUOTED.fullmatch(text)) and not re.search("""["“„«「]|^\\s*'""", source):
            text = quoted["text"].strip()
        before = source.removesuffix(source.lstrip())
        return before + text + source[len(source.rstrip()) :] if text else ""

    def _fields(self, fault: str) -> dict[str, str]:
        segment, context = self.original.segment, self.original.context
        source, target = map(self._name_of, (context.source_language, context.language))

        def shown(pairs: Iterable[tuple[str, str]]) -> str:
            lines = ((" ".join(first.split()), " ".join(second.split())) for first, second in pairs)
            return "".join(
                self.profile.pair.format(source=first, target=second, source_name=source, target_name=target)
                for first, second in lines
            )

        terms = [(term.text, term.targets[0]) for term in context.terms]
        terms += [(hint.source, hint.target) for hint in segment.hints]
        facts = list(self._facts(fault))
        background = (f"{name}: {fact}" for name, fact in facts if name in _BACKGROUND)
        formality = segment.formality or self.formality
        return {
            "source": source,
            "target": target,
            "source_code": context.source_language,
            "target_code": context.language,
            "text": segment.text.strip(),
            "instructions": self.instructions,
            "style": "; ".join(filter(None, (formality and f"{formality} address", self.instructions))),
            "facts": "\n".join(f"{name}: {fact}" for name, fact in facts),
            "background": "\n".join(background),
            "term_pairs": shown(dict.fromkeys(terms)),
            "example_pairs": shown(self._examples()),
            "usual_pairs": ""
            if self.profile.is_chat
            else shown(_usual_pairs(context.source_language, context.language)),
        }

    def _name_of(self, language: str) -> str:
        names = self.profile.language_names
        return names.get(standard_tag(language)) or names.get(base_language(language)) or full_language_name(language)

    def _examples(self) -> list[tuple[str, str]]:
        """Return people's translations with the most similar last."""
        segment = self.original.segment
        pairs = [*segment.examples]
        if segment.example and segment.example_source:
            pairs.append((segment.example_source, segment.example))
        pairs = list(reversed(dict.fromkeys((first, second) for first, second in reversed(pairs))))
        return [*pairs, self.sibling] if self.sibling else pairs

    def _facts(self, fault: str) -> Iterator[tuple[str, str]]:
        """Each is JSON on one line, so that nothing in it can pass for another fact, or for the text."""
        segment, context = self.original.segment, self.original.context
        numbers = [shown for _, shown in segment.stand_ins if shown[:1].isdigit()]
        similar = dict(pair for pair in self._examples() if pair != self.sibling)
        if segment.example and not segment.example_source:
            similar["?"] = segment.example
        facts = {
            "Form of address": segment.formality or self.formality,
            "Key": "" if segment.text.strip() in segment.key else segment.key,  # in a PO file the key is the text
            "Note for translators": segment.note[:_LONGEST_FACT],
            "Strings beside it": list(segment.neighbours),
            "Terms to use": {term.text: " or ".join(term.targets) for term in context.terms},
            "Words that this project uses": {hint.source: hint.target for hint in segment.hints},
            "Words to avoid": context.forbidden,
            "Similar strings, as people translated them": similar,
            "Another form of this plural, whose words it must share": self.sibling and dict([self.sibling]),
            "Most characters": segment.max_length,
            "Markup": "" if segment.markup == "text" else segment.markup,
            "It is the plural form for this count, whose variable must stay": numbers and numbers[0],
            "Your last translation was refused, because": fault,
        }
        return ((name, json.dumps(fact, ensure_ascii=False)) for name, fact in facts.items() if fact)


# A model that was trained only to translate can use these. It gets terms and style in forms of its own.
_BACKGROUND = (
    "Key",
    "Note for translators",
    "Strings beside it",
    "Similar strings, as people translated them",
    "Another form of this plural, whose words it must share",
    "It is the plural form for this count, whose variable must stay",
)


def _most_tokens(original: Original) -> int:
    """Some scripts take a token for each byte of the words. Tags and variables are copied, and take far fewer."""
    words = len(original.source.prose_of_all_forms.text)
    return 48 + 3 * words + max(len(original.segment.text) - words, 0)


def _filled(parts: Sequence[str], fields: Mapping[str, str]) -> str:
    usable = (part for part in parts if all(fields[name] for _, name, _, _ in Formatter().parse(part) if name))
    return "".join(part.format_map(fields) for part in usable)


@lru_cache(maxsize=256)
def _usual_pairs(source: str, target: str) -> list[tuple[str, str]]:
    """These phrases from CLDR show a base model the language, also in a project that has no translation yet."""
    try:
        locales = [Locale.parse(base_language(each)) for each in (source, target)]
        phrases = [
            [each.territories["GB"], *(format_timedelta(span, add_direction=True, locale=each) for span in _SPANS)]
            for each in locales
        ]
    except (UnknownLocaleError, ValueError, KeyError):
        return []
    return list(zip(*phrases, strict=True))
