"""A repository is untrusted input, and a file that cannot be written is named."""

import errno
import os
from pathlib import Path

import pytest

from phrasewright.cli.main import main
from syncing import configure, read, sync, write


@pytest.fixture
def outside(sent, tmp_path, monkeypatch):
    """A folder beside the repository, in whose folder `app` the project lies."""
    for name in ("outside", "repository/.git/info", "repository/app"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repository/app")
    write("en.json", a="one")
    write(tmp_path / "outside/secret.json", a="secret")
    (tmp_path / "outside/terms.csv").write_text("one,secret\n")
    (tmp_path / "outside/empty").write_text("")
    return tmp_path / "outside"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "settings",
    [
        {"source": "../../outside/secret.json"},
        {"source": "../../outside/*.json"},
        {"target": "../../outside/{lang}.json"},
        {"target": "../.git/info/{lang}.json"},
        {"target": "../.GIT/{lang}.json"},
        {"source": "link/secret.json"},
        {"target": "link/{lang}.json"},
        {"top": 'glossary = "link/terms.csv"'},
        {"top": 'memory = ["memories"]'},
        {"top": 'model = "../../outside"'},
    ],
)
def test_settings_reach_nothing_outside_the_repository(outside, settings, sent, capsys):
    Path("link").symlink_to(outside)
    Path("memories").mkdir()
    Path("memories/a.tmx").symlink_to(outside / "empty")
    configure(**settings)
    before = contents(outside.parent)
    assert sync() == sync("--check") == 1 and contents(outside.parent) == before and not sent
    error = capsys.readouterr().err
    assert "outside the git repository" in error or "lies in .git" in error


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("phrasewright.lock", "sync"),
        ("phrasewright.lock", "aside"),
        ("phrasewright.toml", "sync"),
        ("phrasewright.toml", "init"),
        (".gitattributes", "init"),
        ("de.json", "sync"),
        ("found.sarif", "sync --check --sarif found.sarif"),
    ],
)
@pytest.mark.parametrize("destination", ["empty", "absent"])
def test_a_link_out_of_the_repository_is_not_followed(outside, name, command, destination, capsys):
    if command != "init":
        configure()
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to(outside / destination)
    before = contents(outside)
    assert main(command.split()) == 1 and contents(outside) == before
    assert f"{name} is a link that leads outside the git repository" in capsys.readouterr().err


def test_files_elsewhere_in_the_repository_may_be_used(outside):
    write("../en.json", a="one")
    configure("../en.json", "../{lang}.json")
    assert sync() == 0 and read("../de.json") == {"a": "ONE"}


def test_a_read_only_target_is_named_and_left(outside, capsys):
    configure()
    write("de.json")
    Path("de.json").chmod(0o444)
    assert sync() == 1 and read() == {} and "de.json: it is read-only" in capsys.readouterr().err


def test_a_full_disk_names_the_file(outside, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    configure()
    monkeypatch.setattr(os, "fsync", full)
    assert sync() == 1 and "phrasewright.lock: No space left on device" in capsys.readouterr().err
