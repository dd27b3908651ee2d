"""Tags, and Markdown's links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.text import atoms
from phrasewright.text.messages.reading_back import lost_and_gained
from phrasewright.text.read.markup import HTML_ELEMENTS, HTML_VOID, read_markup
from phrasewright.text.read.tags import Tag

_BARE_SIGN = re.compile(r"&(?!#?\w+;)|<(?![A-Za-z/!?])")
_CDATA = re.compile(r"(?s)<!\[CDATA\[.*?\]\]>")
_ELEMENTS = {*HTML_ELEMENTS, "iframe"}


@kind("tag", "it lacks {lost} and adds {added}", "it lacks {lost}", "it adds {added}")
def differ(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """A tag is known by its name here, so its attributes may be translated."""
    if source.error or text.error:
        return
    wanted, found = _names(source), _names(text)
    if wanted != found and not (context.general_source and _names(context.general_source) == found):
        lost, added = sorted(wanted - found), sorted(found - wanted)
        yield Evidence(lost, added, source.span_of(lost), text.span_of(added))


@kind("tag", "the tag that holds {lost} is not closed", "{added} has no partner")
def unpaired(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if not source.tags:
        return
    paired_in_source = {tag.name for tag in source.tags} - {tag.name for tag in _without_partner(source)}
    for tag in _without_partner(text):
        if tag.name in paired_in_source:
            written = text.text[tag.start : tag.end]
            held = [code.name[:60] for code in text.codes_within(tag.start + 1, tag.end - 1)]
            yield Evidence(held[:1], [written[:60]], target=(tag.start, tag.end))


@kind("link", "its link to {lost} is plain text; write it as [words](address), with nothing between ] and (")
def broken_link(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if "](" not in source.text:
        return
    closers = {code.written for code in text.codes if code.kind == "close"}
    for code in source.codes:
        if code.kind == "close" and code.written.startswith("](") and (address := code.written[2:-1].split()[:1]):
            place = text.span_of(address)
            if place and not any(address[0] in closer for closer in closers) and re.search(r"[\[\]]", text.text):
                yield Evidence([address[0][:200]], source=(code.start, code.end), target=place)


@kind("tag", "it lacks {lost} and adds {added}", "it lacks {lost}", "it adds {added}")
def not_to_the_letter(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """A machine's text has each tag exactly as its source has it, and each code as often."""
    if source.error or text.error:
        return
    wanted, found = _spellings(source), _spellings(text)
    if "<" not in source.text and "&lt;" not in source.text:
        found |= {text.text[tag.start : tag.end] for tag in text.tags if text.text[tag.start] == "<"}
    lost, added = sorted(wanted - found), sorted(found - wanted)
    if not (lost or added or source.has_forms or text.has_forms or context.form in ("none", "few")):
        lost, added = lost_and_gained(source.syntax, source.text, text.text, source.markup, source.reading)
    if lost or added:
        yield Evidence(lost, added, source.span_of(lost), text.span_of(added))


@kind("tag", "its tags do not nest as the source's do")
def nest_otherwise(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    is_comparable = source.tags and not (source.has_forms or source.error or text.error)
    if is_comparable and _nesting(source) != _nesting(text):
        yield Evidence()


@kind("tag", "it has a bare & or <, which XML writes as &amp; and &lt;")
def bare_sign(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if text.markup == "xml" and (sign := _BARE_SIGN.search(_CDATA.sub(lambda each: " " * len(each[0]), text.text))):
        yield Evidence(target=sign.span())


def _names(message: Analysis) -> set[str]:
    """Emphasis and line breaks are a translator's own business, and the pipes of a plural have their own check."""
    breaks = {code.name for code in message.codes if code.kind == "break"}
    codes = {name for sort, name in message.signature if sort == "tag" and name.strip("*_~[]")} - breaks
    paired = {start for start, _ in message.view.tags}
    return codes | {f"<{tag.name}>" for tag in message.tags if tag.start in paired and tag.name not in ("br", "wbr")}


def _without_partner(message: Analysis) -> list[Tag]:
    unclosed: dict[str, list[Tag]] = defaultdict(list)
    unopened = []
    for tag in message.tags:
        if tag.name in HTML_VOID or tag.form not in ("open", "close"):
            continue
        if tag.form == "open":
            unclosed[tag.name].append(tag)
        elif unclosed[tag.name]:
            unclosed[tag.name].pop()
        else:
            unopened.append(tag)
    return [*(tag for tags in unclosed.values() for tag in tags), *unopened]


def _spellings(message: Analysis) -> set[str]:
    """In plain text, words in brackets such as <no name> are no tag."""
    closed = {tag.name for tag in message.tags if tag.form != "open"}

    def is_a_tag(tag: Tag) -> bool:
        is_known = tag.name in closed or (tag.name in _ELEMENTS and message.text[tag.start] != "[")
        return not tag.is_literal or is_known or any(tag.attributes.values())

    return {message.text[tag.start : tag.end] for tag in message.tags if is_a_tag(tag)}


def _nesting(message: Analysis) -> Counter[tuple[str, ...]]:
    """Count each element with those around it."""
    found: Counter[tuple[str, ...]] = Counter()
    path: list[str] = []
    for atom in read_markup(message.text, message.markup, message.reading) if message.tags else ():
        written = message.text[atom.start : atom.end]
        if atom.kind is atoms.Kind.CLOSE:
            del path[-1:]
        elif atom.kind is not atoms.Kind.TEXT and "CDATA" not in written:
            found[*path, written] += 1
            if atom.kind is atoms.Kind.OPEN:
                path.append(written)
    return found
