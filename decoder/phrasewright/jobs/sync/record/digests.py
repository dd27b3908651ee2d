"""The digests by which the lock knows sources and texts."""

import hashlib
from functools import lru_cache

from phrasewright.files.formats.document import Unit
from phrasewright.text.spelling import unformatted


def digest(text: str | bytes) -> str:
    data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=6).hexdigest()


def file_digest(data: bytes) -> str:
    """Git may change the line ends of a text, but never those within a packed file such as Word's."""
    return digest(data if data.startswith(b"PK\3\4") else data.replace(b"\r\n", b"\n"))


def spelling(text: str, unit: Unit) -> str:
    return unformatted(text, unit.segment.markup, unit.syntax)


def target_digest(text: str, unit: Unit) -> str:
    return digest(spelling(text, unit))


def source_digest(unit: Unit) -> str:
    return _digest_of_source(unit.segment.text)


@lru_cache(maxsize=1 << 17)  # every language asks for each, several times
def _digest_of_source(text: str) -> str:
    return digest(text.replace("\r\n", "\n"))
