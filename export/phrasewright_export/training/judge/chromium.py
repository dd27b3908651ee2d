"""Reads the strings of a Chromium .pak file, version 5."""

import struct
from itertools import pairwise

_HEADER = struct.Struct("<IBxxxHH")
_ENTRY = struct.Struct("<HI")
_ALIAS = struct.Struct("<HH")


def pak_strings(data: bytes) -> dict[str, str]:
    """Return each string by its number, which is the same in every language."""
    _, _, count, alias_count = _HEADER.unpack_from(data)
    entries_end = _HEADER.size + (count + 1) * _ENTRY.size
    entries = list(_ENTRY.iter_unpack(data[_HEADER.size : entries_end]))
    texts = [data[start:end].decode(errors="replace") for (_, start), (_, end) in pairwise(entries)]
    strings = {str(number): text for (number, _), text in zip(entries, texts, strict=False)}
    aliases = _ALIAS.iter_unpack(data[entries_end : entries_end + alias_count * _ALIAS.size])
    strings |= {str(number): texts[index] for number, index in aliases}
    # Compressed resources lie among the strings.
    return {number: text for number, text in strings.items() if "\ufffd" not in text}
