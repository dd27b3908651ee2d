"""The coverage/stack search. It knows the model only through `protocol`.

`setup.py` compiles these very modules with mypyc. What was compiled from other sources is never used, so an edit takes
effect at once. Classes that are made in every step have an `__init__` of their own, since mypyc compiles only those.
"""

import hashlib
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from pathlib import Path

_FOLDER = Path(__file__).parent


def library_name() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(_FOLDER.glob("*.py")))
    return f"_compiled_{hashlib.sha256(sources).hexdigest()[:12]}"


def why_not_compiled() -> str:
    if os.environ.get("PHRASEWRIGHT_COMPILED") == "0":
        return "PHRASEWRIGHT_COMPILED is 0"
    if (_FOLDER / f"{library_name()}__mypyc{EXTENSION_SUFFIXES[0]}").exists():
        return ""
    if any(_FOLDER.glob("_compiled_*")):
        return "its sources have changed; install Phrasewright again"
    return "it was not compiled; install a C compiler and Python's headers, and then Phrasewright again"


if why_not_compiled():
    sys.path_importer_cache[str(_FOLDER)] = FileFinder(str(_FOLDER), (SourceFileLoader, SOURCE_SUFFIXES))
