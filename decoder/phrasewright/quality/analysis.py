"""A text, read once by the lexer of its syntax. Each check takes what it needs from here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from phrasewright.errors import InputError
from phrasewright.language.codes import base_language
from phrasewright.language.scripts import ascii_marks
from phrasewright.quality.numbers import Number, numbers_in
from phrasewright.quality.prose import VALUE, Prose, Word, plain_prose, prose_of
from phrasewright.text.codes import Code
from phrasewright.text.edits import Span
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.selectors import Count, Selector, Tree, flattened
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template import Part, cut
from phrasewright.text.read.tags import Tag, scan_tags
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Markup

# Every code, tag and link has one of these. Most strings have none, and a scan costs fifty times as much.
_MAY_HAVE_CODES = re.compile(r"[%{}$@*_`\[\]<|#&~\\/+:!(.](?:(?<![:!(.])|(?<=[:!])\w|(?<=\()\(|(?<=www\.))")
_MAY_HAVE_FORMS = re.compile(r"\{[^{}]*,|\||->")
_SIMPLE_VARIABLE = re.compile(r"(?<![^\s(\"])(\{\{\w+\}\}|%?\{\w+\}|%(?:\d\$)?[sd@])(?![^\s).,:?!\"])")
_SIGN_OF_SYNTAX = re.compile(r"[%{}$@*_`\[\]<|#&~\\']|[:!]\w")
_DIGIT = re.compile(r"\d")
_UNSEEN = " \t\r\n\xa0*_\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
_LINK = re.compile(r"""(?:https?://|mailto:|(?<=\]\()|(?<=href=["']))[!#-&(*-;=?-~]*[#-&(*+\-/-9=@-~]""")


class Analysis:
    """Reading never fails. A text that does not parse has an `error`, and is read as well as it can be."""

    def __init__(self, text: str, syntax: Syntax, markup: Markup, reading: Reading = USUAL) -> None:
        self.text = text
        self.syntax = syntax
        self.markup = markup
        self.reading = reading
        self.is_plain = not _MAY_HAVE_CODES.search(text)

    @cached_property
    def _read(self) -> tuple[View, Tree, str]:
        whole = 0, len(self.text)
        view = View(self.text, self.markup, self.text)
        if self.is_plain:
            return view, [whole], ""
        try:
            view = View.of(self.text, self.markup, self.reading)
            return view, self.syntax.tree(view), ""
        except InputError as error:
            return view, list(cut(whole, self.syntax.codes(view))), str(error)

    @property
    def view(self) -> View:
        return self._read[0]

    @property
    def tree(self) -> Tree:
        return self._read[1]

    @property
    def error(self) -> str:
        return self._read[2]

    @cached_property
    def codes(self) -> list[Code]:
        return codes_in(self.tree)

    @cached_property
    def signature(self) -> Counter[tuple[str, str]]:
        """The sort and the name of each variable, tag, branch and form."""
        return Counter() if self.is_plain or self.error else self.syntax.signature(self.view, self.tree)

    def codes_within(self, start: int, end: int) -> list[Code]:
        """Return the variables in a stretch that is read apart, such as the inside of a tag."""
        stretch = self.text[start:end]
        return [code for code in self.syntax.codes(View(stretch, "text", stretch)) if code.name]

    def span_of(self, spellings: Sequence[str]) -> Span | None:
        """Return where the first of these is written that is written at all."""
        places = ((self.text.find(each), len(each)) for each in spellings)
        return next(((start, start + length) for start, length in places if start >= 0), None)

    @cached_property
    def selectors(self) -> list[Selector]:
        return [part for part in flattened(self.tree) if isinstance(part, Selector)]

    @cached_property
    def piped_forms(self) -> list[Tree]:
        """The forms of a plural in vue-i18n, Laravel or Symfony. Any other message has one."""
        return self.syntax.piped_forms(self.view, self.tree)

    @property
    def has_forms(self) -> bool:
        return bool(_MAY_HAVE_FORMS.search(self.text) and (self.selectors or len(self.piped_forms) > 1))

    @cached_property
    def simple_variables(self) -> list[str] | None:
        """The variables, if the text has no other syntax. That holds for most texts, and then no scan is needed."""
        pieces = _SIMPLE_VARIABLE.split(self.text)
        return None if _SIGN_OF_SYNTAX.search(" ".join(pieces[::2])) else pieces[1::2]

    def has_the_simple_syntax_of(self, other: "Analysis") -> bool:
        if self.is_plain and other.is_plain:
            return True
        return self.simple_variables is not None and self.simple_variables == other.simple_variables

    @cached_property
    def tags(self) -> list[Tag]:
        """All that looks like a tag, with or without a partner."""
        if self.is_plain:
            return []
        return [tag for tag in scan_tags(self.text, self.markup, 0, len(self.text)) if tag.name]

    @cached_property
    def links(self) -> list[Word]:
        return [] if self.is_plain else [Word(found[0], found.span()) for found in _LINK.finditer(self.text)]

    @cached_property
    def prose(self) -> Prose:
        """One reading of the message. Of a plural, it has the form for many."""
        if self.is_plain:
            return plain_prose(self.text)
        return prose_of(self.view, _parts(self.piped_forms[-1], takes_all_branches=False))

    @cached_property
    def prose_of_all_forms(self) -> Prose:
        return prose_of(self.view, _parts(self.tree, takes_all_branches=True)) if self.has_forms else self.prose

    @cached_property
    def final_mark(self) -> str | None:
        """It is empty after a word. It is None after a value, a quote or a bracket, which languages order freely."""
        ending = ascii_marks(self.prose.text[-20:].rstrip(_UNSEEN))
        if ending.endswith(("..", "…", "⋯")):
            return "…"
        if ending.endswith((".", "?", ":", "!", ";")):
            return ending[-1]
        return "" if ending and unicodedata.category(ending[-1])[0] in "LM" else None

    def sentences(self, language: str) -> list[Prose]:
        import sentencex  # only drafts need it

        # A value may begin a sentence, and a capital letter shows that.
        found = sentencex.segment(base_language(language), self.prose.text.replace(VALUE, "X"))
        return [plain_prose(sentence) for sentence in found if any(map(str.isalpha, sentence))]

    @cached_property
    def numbers(self) -> list[Number]:
        return numbers_in(self.prose) if _DIGIT.search(self.text) else []


@lru_cache(maxsize=256)  # several users check one text in a row; a server must not pile up its callers' texts
def analysed(text: str, syntax: Syntax, markup: Markup, reading: Reading = USUAL) -> Analysis:
    return Analysis(text, syntax, markup, reading)


def codes_in(tree: Tree) -> list[Code]:
    parts = (part.code if isinstance(part, Count) else part for part in flattened(tree))
    return [part for part in parts if isinstance(part, Code)]


def _parts(tree: Tree, takes_all_branches: bool) -> Iterator[Part]:
    for part in tree:
        if not isinstance(part, Selector):
            yield part.code if isinstance(part, Count) else part
        elif takes_all_branches:
            for key, branch in part.branches.items():
                yield Code(*part.key_spans[key], "break", "")
                yield from _parts(branch, takes_all_branches)
        else:
            general = part.branches.get(part.default, [*part.branches.values()][-1])
            yield from _parts(general, takes_all_branches)


def has_words(text: str) -> bool:
    """Say whether a text of any syntax has anything to translate."""
    return bool(analysed(text, syntax_named(""), "text").prose_of_all_forms.words)
