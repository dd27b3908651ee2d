"""sync, with a translator that writes in capitals. A person's text is in lower case, and begins with "mine"."""

import json
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import pytest

from phrasewright import InputError
from phrasewright.cli.connection import Connection
from phrasewright.cli.main import main
from phrasewright.jobs.route import Route
from phrasewright.jobs.sync.record.lock import Lock
from shouting import shout


@pytest.fixture(name="sent")
def shouting_project(tmp_path, monkeypatch):
    """What goes to the translator, with its formality. A text with "vague" in it gets little confidence."""
    sent = []

    def route(self, to, is_one_of_several, formality, model=None):
        def submit(segment):
            sent.append((segment, formality))
            future, result = Future(), shout(segment, to)
            if isinstance(result, InputError):
                future.set_exception(result)
            else:
                future.set_result(replace(result, confidence=0.1 if "vague" in segment.text else 0.9))
            return future

        return Route("en", to, submit, "", None)

    monkeypatch.setattr(Connection, "route", route)
    monkeypatch.chdir(tmp_path)
    return sent


def configure(source="en.json", target="{lang}.json", top="", rule="", targets='["de"]'):
    Path("phrasewright.toml").write_text(
        f'source = "en"\ntargets = {targets}\n{top}\n[[files]]\nsource = "{source}"\ntarget = "{target}"\n{rule}'
    )


def write(name, **strings):
    Path(name).write_text(json.dumps(strings, indent=2) + "\n")


def lay_out(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def read(name="de.json"):
    return json.loads(Path(name).read_text())


def sync(*arguments):
    return main(["sync", *arguments])


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts}


def authors():
    lines = (line.split("\t") for line in Path("phrasewright.lock").read_text().splitlines()[1:])
    return {fields[2]: fields[5] for fields in lines if fields[5] not in ("aside", "outline", "source", "earlier")}


def aside():
    return sorted(each.text for each in Lock(Path()).aside)
