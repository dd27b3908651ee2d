"""What action.yml runs. A repository's text reaches GitHub only escaped, or while workflow commands are off."""

import hashlib
import json
import os
import re
import secrets
import shlex
import subprocess
import sys
import tempfile
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote

_MOST_ANNOTATIONS = 50
_LONGEST_SUMMARY = 60_000  # a pull request's body has 65,536 characters at most


def main() -> int:
    if sys.argv[1:] == ["version"]:
        print(_version())
        return 0
    inputs = {name: os.environ.get(f"INPUT_{name.upper()}", "") for name in ("command", "baseline", "sarif")}
    command = inputs["command"].strip().lower() or "check"
    if command not in ("check", "sync"):
        print("::error::The action's command must be check or sync.")
        return 2
    scratch = Path(tempfile.mkdtemp(dir=os.environ.get("RUNNER_TEMP")))
    sarif = Path(inputs["sarif"] or scratch / "findings.sarif").resolve()
    os.chdir(os.environ.get("INPUT_DIRECTORY") or ".")
    arguments = shlex.split(os.environ.get("INPUT_ARGUMENTS", ""))
    if command == "check":
        arguments += ["--check", f"--sarif={sarif}"]
        if inputs["baseline"]:
            arguments.append(f"--baseline={inputs['baseline']}")
    before = _state_of_the_tree()
    # -I keeps Python from importing anything of the repository's.
    run = subprocess.run(
        [sys.executable, "-I", "-m", "phrasewright", "sync", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    said = run.stdout.decode(errors="replace")
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}\n{said}\n::{token}::")
    if command == "check" and sarif.exists():
        _annotate(sarif)
    summary = scratch / "summary.md"
    summary.write_text(_summary(command, said), encoding="utf-8")
    _append("GITHUB_STEP_SUMMARY", summary.read_text("utf-8"))
    _append("GITHUB_OUTPUT", f"changed={json.dumps(_state_of_the_tree() != before)}\nsummary={summary}\n")
    return run.returncode


def _version() -> str:
    """Return what the cached models depend on. Two commits may have one version number, so the exporter counts too."""
    exporter = Path(str(files("phrasewright_export")))
    parts = sorted(path for path in exporter.rglob("*") if path.is_file() and path.suffix != ".pyc")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in parts)).hexdigest()
    return f"{version('phrasewright')}-{digest[:12]}"


def _state_of_the_tree() -> list[bytes]:
    commands = ["git", "status", "--porcelain", "--untracked-files=all"], ["git", "diff", "--no-ext-diff"]
    return [subprocess.run(each, capture_output=True, check=False).stdout for each in commands]


def _annotate(sarif: Path) -> None:
    results = json.loads(sarif.read_bytes())["runs"][0]["results"]
    results.sort(key=lambda result: result["level"] != "error")
    for result in results[:_MOST_ANNOTATIONS]:
        place = result["locations"][0]["physicalLocation"]
        file = _escaped(unquote(place["artifactLocation"]["uri"])).replace(":", "%3A").replace(",", "%2C")
        text = re.sub(r"\\([\\\[\]])|([{}])\2", r"\1\2", result["message"]["text"])
        properties = f"file={file},line={place['region']['startLine']},title={result['ruleId']}"
        print(f"::{result['level']} {properties}::{_escaped(text)}")


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _summary(command: str, said: str) -> str:
    """In a code block that nothing in it can close, so that no link, mention or HTML takes effect."""
    if len(said) > _LONGEST_SUMMARY:
        said = said[: _LONGEST_SUMMARY - 1000] + "\n…\n" + said[-1000:]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", said))])
    heading = "Translations were checked" if command == "check" else "Translations were updated"
    return f"### {heading}\n\n{fence}text\n{said.rstrip()}\n{fence}\n"


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)


if __name__ == "__main__":
    sys.exit(main())
