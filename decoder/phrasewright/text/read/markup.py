"""Decides what each tag is to the translation.

A pair around inline text becomes OPEN and CLOSE, which the search moves with their words. Blocks are boundaries.
Protected elements and XLIFF's native code become one atom, content and all. A tag whose partner is missing, or whose
pair crosses another, cannot go on the search's stack: it becomes a mark, and keeps its order.
"""

from collections import defaultdict
from collections.abc import Iterator

from phrasewright.errors import InputError
from phrasewright.text.atoms import TAGS, Atom, Kind, unpair
from phrasewright.text.limits import MAX_DEPTH
from phrasewright.text.read.tags import Tag, check_xml, find_tags
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Markup

BLOCKS = frozenset(
    "address article aside base blockquote body caption col colgroup dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li link main menu meta nav "
    "ol optgroup option p pre script section select style summary table tbody td textarea tfoot th thead title tr "
    "ul para listitem entry row".split()
)
# These names are blocks in HTML, but inline in common XML vocabularies.
_INLINE_IN_XML = frozenset("address base form link main menu option select".split())
HTML_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_INLINE = frozenset("abbr big button center cite em font label mark small span strong sub sup".split())
_SHORT_INLINE = frozenset("a b g i mrk pc q s u x".split())
_LINE_BREAKS = frozenset(["br", "lb"])
_CODE = frozenset("code codeph kbd samp tt var script style math svg".split())
NATIVE_CODE = frozenset("bpt ept it ph ut".split())
# XLIFF's codes that pair by an attribute, not by nesting: each name's family, and whether it opens.
_SPANNING = {
    "bx": ("bx", True),
    "ex": ("bx", False),
    "bpt": ("bpt", True),
    "ept": ("bpt", False),
    "sc": ("sc", True),
    "ec": ("sc", False),
    "sm": ("sm", True),
    "em": ("sm", False),
}
HTML_ELEMENTS = BLOCKS | HTML_VOID | _CODE | _INLINE
# An icon font turns the word in these into a picture.
_ICONS = frozenset(["mat-icon", "md-icon", "v-icon"])
_ICON_CLASSES = ("material-icons", "material-symbols", "google-symbols")
_CDATA_OPEN, _CDATA_CLOSE = len("<![CDATA["), len("]]>")


def read_markup(text: str, markup: Markup, reading: Reading = USUAL) -> list[Atom]:
    if markup == "xml":
        check_xml(text)
    atoms = list(_Reader(text, markup, reading).read(0, len(text)))
    unpair_crossing(atoms)
    return atoms


class _Reader:
    def __init__(self, text: str, markup: Markup, reading: Reading = USUAL) -> None:
        self._text, self._markup, self._reading = text, markup, reading
        self._outline: set[Tag] = set()
        self._unclosed: dict[object, Atom] = {}

    def read(self, position: int, end: int) -> Iterator[Atom]:
        tags = find_tags(self._text, self._markup, position, end)
        self._pair_elements(tags)
        if self._reading.detects_outline:
            self._outline = self._find_outline([tag for tag in tags if not tag.is_literal], position, end)
        for tag in tags:
            is_text = tag.is_literal and not tag.partner and tag.name not in _LINE_BREAKS
            if tag.start < position or is_text:
                continue
            if position < tag.start:
                yield Atom(Kind.TEXT, position, tag.start)
            atoms = self._cdata(tag) if tag.form == "cdata" else [self._atom(tag, end)]
            yield from atoms
            position = atoms[-1].end
        if position < end:
            yield Atom(Kind.TEXT, position, end)

    def _pair_elements(self, tags: list[Tag]) -> None:
        unclosed: dict[tuple[str, str], list[Tag]] = defaultdict(list)
        for tag in tags:
            same_name = unclosed[tag.name, self._text[tag.start]]
            if tag.form == "open" and self._markup == "html" and tag.name in HTML_VOID:
                tag.form = "void"
            elif tag.form == "open":
                same_name.append(tag)
            elif tag.form == "close" and same_name:
                tag.partner = same_name.pop()
                tag.partner.partner = tag

    def _find_outline(self, tags: list[Tag], position: int, end: int) -> set[Tag]:
        """Return the tags of elements that hold text, in a parent that holds none itself. The text is well-formed."""
        parents: list[Tag | None] = [None]
        parent_of: dict[Tag, Tag | None] = {}
        with_text: set[Tag | None] = set()
        for tag in tags:
            if self._text[position : tag.start].strip():
                with_text.add(parents[-1])
            position = tag.end
            if tag.form == "close":
                parents.pop()
            elif tag.form == "open":
                parent_of[tag] = parents[-1]
                parents.append(tag)
        with_text.update([None] if self._text[position:end].strip() else [])
        blocks = [
            (tag, tag.partner)
            for tag, parent in parent_of.items()
            if parent not in with_text and tag.partner and tag.partner.start > tag.end and not _is_inline(tag.name)
        ]
        return {tag for pair in blocks for tag in pair}

    def _is_block(self, tag: Tag) -> bool:
        if tag.name in self._reading.non_splitting:
            return False
        is_usual = tag.name in BLOCKS and not (self._markup == "xml" and tag.name in _INLINE_IN_XML)
        return is_usual or tag in self._outline or tag.name in self._reading.splitting

    def _cdata(self, tag: Tag) -> list[Atom]:
        start, end = tag.start + _CDATA_OPEN, tag.end - _CDATA_CLOSE
        content = list(_Reader(self._text, "text").read(start, end))
        for atom in content:
            atom.in_cdata = True
        return [Atom(Kind.BOUNDARY, tag.start, start), *content, Atom(Kind.BOUNDARY, end, tag.end)]

    def _atom(self, tag: Tag, limit: int) -> Atom:
        atom = Atom(Kind.MARK, tag.start, tag.end, tag.name, is_markup=True)
        element_end = tag.partner.end if tag.partner and tag.form == "open" else tag.end
        is_empty = tag.form == "void" or (tag.partner is not None and tag.partner.start == tag.end)
        is_native = tag.name in NATIVE_CODE and bool(tag.attributes.keys() & {"id", "i", "x", "rid", "pos"})
        is_block, is_ignored = self._is_block(tag), tag.name in self._reading.ignored
        if tag.form == "other":
            atom.kind = Kind.BOUNDARY if is_block else Kind.MARK
        elif tag.name in _SPANNING and (tag.form == "void" or is_native or (is_empty and tag.name != "em")):
            atom.end = element_end
            family, opens = _SPANNING[tag.name]
            names = (tag.attributes.get(name) for name in ("startref", "rid", "i", "id"))
            self._open_or_close(atom, (family, next(filter(None, names), "")), opens)
        elif tag.name in _LINE_BREAKS or (tag.attributes.get("ctype") == "lb" and (is_empty or is_native)):
            atom.kind, atom.end = Kind.LINE_BREAK, element_end if is_empty or is_native else tag.end
            if tag.name in self._reading.splitting | self._reading.non_splitting:
                atom.kind, atom.text = Kind.BOUNDARY if is_block else Kind.MARK, "\n"
        elif is_native and tag.name == "it":
            atom.end = element_end
            unpair(atom)
        elif tag.form == "open" and tag.partner and _is_icon(tag):
            atom.kind, atom.end = Kind.VOID, element_end
        elif tag.form == "open" and not is_empty and (is_ignored or is_protected(tag)):
            atom.end = element_end if tag.partner else limit if is_block or tag.name in _CODE else tag.end
            atom.kind, atom.link, atom.stand_in = Kind.BOUNDARY if is_block else Kind.FIXED, "placeholder", "name"
            if atom.end == tag.end:
                atom.link = None
                unpair(atom)
        elif is_block:
            atom.kind = Kind.BOUNDARY
        elif is_empty or is_native:
            atom.kind, atom.end = Kind.MARK if tag.name == "wbr" else Kind.VOID, element_end
        else:
            self._open_or_close(atom, tag if tag.form == "open" else tag.partner, tag.form == "open")
        return atom

    def _open_or_close(self, atom: Atom, key: object, opens: bool) -> None:
        atom.kind = Kind.OPEN if opens else Kind.CLOSE
        if opens:
            self._unclosed[key] = atom
        elif opening := self._unclosed.pop(key, None):
            opening.partner, atom.partner = atom, opening


def _is_inline(name: str) -> bool:
    return any(name in names for names in (_INLINE, _CODE, NATIVE_CODE, _INLINE_IN_XML, _SHORT_INLINE))


def _is_icon(tag: Tag) -> bool:
    return tag.name in _ICONS or any(name.startswith(_ICON_CLASSES) for name in tag.attributes.get("class", "").split())


def is_protected(tag: Tag) -> bool:
    attributes = tag.attributes
    return (
        tag.name in _CODE
        or _is_icon(tag)
        or "no" in (attributes.get("translate", "").lower(), attributes.get("its:translate"))
        or "notranslate" in attributes.get("class", "").split()
        or attributes.get("mtype") == "protected"
    )


def unpair_crossing(atoms: list[Atom]) -> None:
    stack: list[Atom] = []
    for atom in atoms:
        if atom.kind not in TAGS:
            continue
        if atom.partner is None:
            unpair(atom)
        elif atom.kind is Kind.OPEN:
            stack.append(atom)
            if len(stack) > MAX_DEPTH:
                raise InputError(f"tags nest too deeply at character {atom.start + 1}; the limit is {MAX_DEPTH}")
        elif stack[-1] is atom.partner:
            stack.pop()
        else:
            depth = stack.index(atom.partner)
            for crossing in stack[depth:]:
                assert crossing.partner
                unpair(crossing)
                unpair(crossing.partner)
            del stack[depth:]
