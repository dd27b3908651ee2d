"""Runs the commands that the manual shows in `console` blocks. `python tests/manual.py` writes their outputs in."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs/tutorial.md"
GUIDES = [page for page in sorted((ROOT / "docs/guides").glob("*.md")) if "```console" in page.read_text()]
PAGES = [ROOT / "README.md", TUTORIAL, *GUIDES]
_STEP = re.compile(r"(?m)^\$ (?P<command>.*)\n(?P<output>(?:(?!\$ |```).*\n)*)")
_OF_A_FIRST_RUN = re.compile(
    r"(?m)^(?:phrasewright: (?:Fetching|Building|Waiting)|Fetching \d|Warning: You are).*\n\n?"
)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def with_real_outputs(page, folder):
    """Return the page as it would be with what its commands print in that folder."""
    text = page.read_text()
    mark = secrets.token_hex(8)
    script = "".join(f"{step['command']}\necho; echo {mark}\n" for step in _STEP.finditer(text))
    for port in ("8080", "50051"):
        script = script.replace(f":{port}", f":{_free_port()}")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile("w+") as printed:
        shell = subprocess.Popen(
            ["bash", "-c", f"{script}kill $(jobs -p) 2>/dev/null; wait"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            shell.wait(240)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            raise
        printed.seek(0)
        outputs = iter(_OF_A_FIRST_RUN.sub("", printed.read()).split(f"{mark}\n"))
    return _STEP.sub(lambda step: f"$ {step['command']}\n" + re.sub(r"\A\n\Z|(?<=\n)\n\Z", "", next(outputs)), text)


def folder_for(page, scratch):
    """A guide starts where the tutorial ends, unless a comment in it names another place."""
    named = re.search(r"<!-- The commands run in (.*)\. -->", page.read_text())
    if named and named[1] == "the repository":
        return ROOT
    if named or page not in GUIDES:
        return shutil.copytree(ROOT / (named[1] if named else "examples/app"), scratch / page.stem)
    after_the_tutorial = scratch / "after the tutorial"
    if not after_the_tutorial.exists():
        with_real_outputs(TUTORIAL, shutil.copytree(ROOT / "examples/app", after_the_tutorial))
    return shutil.copytree(after_the_tutorial, scratch / page.stem)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for each in [Path(path).resolve() for path in sys.argv[1:]] or PAGES:
            each.write_text(with_real_outputs(each, folder_for(each, Path(name))))
