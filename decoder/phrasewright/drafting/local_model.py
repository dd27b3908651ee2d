"""A GGUF file, served by llama.cpp in a child process that only this user can reach."""

import json
import logging
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from phrasewright.catalog import can_run_gguf
from phrasewright.drafting.profiles import profile_for
from phrasewright.drafting.settings import Address
from phrasewright.errors import FetchError, ModelError
from phrasewright.machine import usable_cores

log = logging.getLogger("phrasewright")

SLOTS = 4  # requests that run together
_QUANTIZATION = "Q4_K_M"
_ON_THE_HUB = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:[:/](?P<part>[\w./-]+))?")


def is_local_language_model(name: str) -> bool:
    """A file is known by its suffix, and a hub repository by its name or by the quantization after a colon."""
    return bool(re.search(r"(?i)[.-]gguf(?::\w+)?$", name)) or (":" in name and bool(_ON_THE_HUB.fullmatch(name)))


class LocalModel(ExitStack):
    """It is loaded when this object is made, and ends with it or with this process."""

    def __init__(self, name: str, prompt: str = "") -> None:
        super().__init__()
        if not can_run_gguf() and not os.environ.get("PHRASEWRIGHT_LLAMA_SERVER"):
            raise ModelError(f'{name} needs llama.cpp; in a clone of Phrasewright, run: pip install ".[llama]"')
        file = _fetched(name)
        status = file.stat()
        self.identity = f"{file.name} {status.st_size}"
        folder = Path(tempfile.mkdtemp(prefix="phrasewright-"))
        self.callback(shutil.rmtree, folder, ignore_errors=True)
        key = secrets.token_hex(16)
        order = {"model": str(file), "folder": str(folder), "key": key, "slots": SLOTS, "threads": usable_cores()}
        order["chat_template"] = profile_for(file.name, prompt).chat_template
        log.info("Loading %s", file.name)
        # With -P, no module is taken from the working folder, which may be anybody's repository.
        command = [sys.executable, "-P", "-m", "phrasewright.drafting.llama_server"]
        with (folder / "log").open("wb") as errors:
            child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True, start_new_session=True
            )
        self.enter_context(child)  # leaving it closes the child's input, which ends the child
        assert child.stdin and child.stdout
        print(json.dumps(order), file=child.stdin, flush=True)
        place = child.stdout.readline().strip()
        if not place:
            lines = (folder / "log").read_text("utf-8", errors="replace").splitlines()
            cause = next((line for line in lines if "error" in line.lower() or " E " in line), "".join(lines[-1:]))
            self.close()
            raise ModelError(f"llama.cpp cannot load {file}: {cause.strip()[:300]}")
        url, socket = (f"{place}/v1", "") if place.startswith("http") else ("http://localhost/v1", place)
        self.address = Address(url, file.name, key, socket, is_local_model=True, at_once=2 * SLOTS)


def _fetched(name: str) -> Path:
    if Path(name).is_file():
        return Path(name).absolute()
    found = _ON_THE_HUB.fullmatch(name)
    if (
        not found
        or found["repository"].lower().endswith(".gguf")
        or (Path(name).parent.is_dir() and name.lower().endswith(".gguf"))
    ):
        raise ModelError(f"there is no file {name}")
    from huggingface_hub import snapshot_download  # slow to import

    part = found["part"] or _QUANTIZATION
    patterns = [part] if part.lower().endswith(".gguf") else [f"*{each}*.gguf" for each in (part.upper(), part.lower())]
    log.info("Fetching %s", name)
    try:
        folder = Path(snapshot_download(found["repository"], allow_patterns=patterns, ignore_patterns=["*mmproj*"]))
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and the system's
        raise FetchError(f"{name} cannot be fetched: {' '.join(str(error).split())[:200]}") from error
    files = sorted(file for pattern in patterns for file in folder.rglob(pattern))
    if not files:
        raise FetchError(f"{found['repository']} has no GGUF file for {part}; name one as {found['repository']}:Q8_0")
    return files[0]
