"""What a language model puts beside a translation. It is known by its shape, in any language."""

import re
from collections.abc import Iterator

from phrasewright.language.scripts import ascii_marks
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.checks.length import expected_size
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.prose import VALUE, plain_prose
from phrasewright.text.edits import Span

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffd-\uffff]")
_MARKERS = [
    re.compile(pattern)
    for pattern in (
        r"\*\*|__(?=\w)|(?<![\w*])\*\w[^*\n]*\*(?!\w)",  # emphasis
        r"`",
        r"\A(?:#{1,6}|[>*•-]) ",  # a heading, a quotation or an item
        r"<[|｜]|[|｜]>|</?[a-z]+(?:_[a-z]+)+>|</s>|<(?:s|eos|bos|pad|unk)>|</?think>",  # a model's own tokens
        r"\A\s*\[/?[A-Z_]{3,}\]|\[/?[A-Z_]{3,}\]\s*\Z",
        r"(?<!\S)/[a-z_]+\s*\Z|\A/[a-z_]+(?!\S)",  # a switch
        r"\\[nt]",  # an escape in the place of its character
        r"""\A["“„«「](?=[^"“”„«»「」]+["”“»」]\Z)""",  # quotation marks around it all
    )
]
_LEAD_IN = re.compile(r"[^:：!！\n]{2,100}?([:：](?=\s|[^\0-\x7f])|[!！])\s*(?=\S)")
_AFTERTHOUGHT = re.compile(r"(?P<stop>[.!?。！？])?\s*[(（\[](?P<words>[^()（）\[\]]+)[)）\]][.。]?\s*\Z")
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["“”»」]')
_WHOLE = 0.75  # of its expected length, from which on a part may be the whole translation
_LONGER = 1.5


@kind("control character", "it has a control character")
def control_character(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    yield from (Evidence(target=found.span()) for found in _CONTROL.finditer(text.text) if found[0] not in source.text)


@kind("marker", "it adds the marker {added}")
def marker(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for pattern in _MARKERS:
        found = pattern.search(text.text)
        if found and not pattern.search(source.text) and found[0].strip() not in source.text:
            yield Evidence(added=[found[0].strip()[:30]], target=found.span())


@kind("remark", "it has chatter beside the translation: {added}")
def remark(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """The rest would do as the translation, and the source has nothing of that shape."""
    written = text.prose.text
    expected = expected_size(source.prose, context)
    for start, end in _parts_that_the_source_lacks(source, text, context):
        rest = plain_prose(written[:start] + written[end:])
        has_its_values = rest.text.count(VALUE) == written.count(VALUE)
        if rest.size >= _WHOLE * expected and has_its_values and any(map(str.isalpha, written[start:end])):
            yield Evidence(added=[repr(written[start:end].strip()[:60])], target=text.prose.span(start, end))


def _parts_that_the_source_lacks(source: Analysis, text: Analysis, context: Context) -> Iterator[Span]:
    original = ascii_marks(source.prose.text).strip()
    written = text.prose.text
    is_longer = text.prose.size > _LONGER * expected_size(source.prose, context)
    lead_in = _LEAD_IN.match(written)
    if lead_in and ascii_marks(lead_in[1]) not in original and len(source.sentences(context.source_language)) < 2:
        is_a_cry = lead_in[1] in "!！" and len(lead_in[0].split()) < 3
        labels_a_sentence = source.final_mark in (".", "?") and not re.search("[,;–—]| - ", original)
        if is_a_cry or labels_a_sentence or is_longer or len(lead_in[0].split()) > 2:
            yield lead_in.span()
    last = _AFTERTHOUGHT.search(written)
    if last and not re.search(r"[(\[]", original) and (last["stop"] or (is_longer and len(last["words"].split()) > 2)):
        yield last.end("stop") if last["stop"] else last.start(), last.end()
    if "\n" not in original and (line_end := written.strip().find("\n")) > 0:
        yield from ((line_end, len(written)), (0, line_end))
    if " " in original and is_longer and len(original) > 15 and (start := written.find(original)) >= 0:
        yield start, start + len(original)
    quoted = list(_QUOTED.finditer(written))
    if len(quoted) == 2 and quoted[0][1].strip() == original:
        yield 0, quoted[1].start()
    sentences = text.sentences(context.language) if is_longer else []
    if len(sentences) > len(source.sentences(context.source_language)):
        is_a_new_cry = text.final_mark == "!" and "!" not in original
        if is_a_new_cry or sentences[-1].size > 20:
            yield len(written.rstrip()) - len(sentences[-1].text.rstrip()), len(written)
