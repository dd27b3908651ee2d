"""Confidence for a model that has none."""

from concurrent.futures import Future
from dataclasses import replace

import pytest

from phrasewright.cli.connection import Connection
from phrasewright.jobs.route import Route
from shouting import shout
from syncing import configure, read, sync, write


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The model scores a text with "hard" in it lower, and people translate those otherwise."""
    asked = []

    def submit(segment):
        asked.append(segment.text)
        future = Future()
        future.set_result(replace(shout(segment), score=-0.3 if "hard" in segment.text else -0.1))
        return future

    route = Route("en", "de", submit, "model", None, has_confidence=False, without_drafts=submit)
    monkeypatch.setattr(Connection, "route", lambda *_: route)
    monkeypatch.chdir(tmp_path)
    configure()
    return asked


def project(count, **new):
    sources = {f"k{number}": f"{('hard', 'easy')[number % 2]} text {number}" for number in range(count)}
    write("en.json", **sources, **new)
    write("de.json", **{key: "mine" if "hard" in text else text.upper() for key, text in sources.items()})


def test_it_is_fitted_on_peoples_text_once(asked, capsys):
    project(300, good="easy new one", bad="hard new one")
    assert sync("--min-confidence", "0.5") == 0
    assert "good" in read() and "bad" not in read() and len(asked) == 302
    assert "no probability" not in capsys.readouterr().err
    sync("--min-confidence", "0.5")
    assert asked[302:] == ["hard new one"]


def test_with_few_it_ranks_by_score_and_says_so(asked, capsys):
    project(20, good="easy new one", bad="hard new one")
    assert sync("--min-confidence", "0.95") == 0
    assert "good" in read() and "bad" not in read() and len(asked) == 2
    assert "is no probability" in capsys.readouterr().err
