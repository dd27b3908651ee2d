"""A GGUF file on the real llama.cpp. The model is too small to translate, so only the guarantees are tested."""

import asyncio
import signal
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from phrasewright import ModelError, Segment, Translator
from phrasewright.drafting.endpoint import Endpoint
from phrasewright.drafting.grammar import grammar_for
from phrasewright.drafting.local_model import LocalModel
from phrasewright.drafting.profiles import profile_for
from phrasewright.drafting.prompt import Question
from phrasewright.quality.segments import Original
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.words import any_text_lexer
from phrasewright.text.terms.glossary import Glossary
from small_gguf import write_small_gguf


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("gguf") / "small.gguf"
    write_small_gguf(path)
    return str(path)


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """llama.cpp's threads spin while they wait for each other, and other tests share the cores."""
    monkeypatch.setattr("phrasewright.drafting.local_model.usable_cores", lambda: 1)


def test_the_grammar_forces_what_the_model_would_drop(model):
    segment = Segment("Open the <b>file</b> {name}.", "html")
    original = Original(segment, syntax_named(""), ("en", "es"), [Glossary([("file", "fichero")])], any_text_lexer())
    prompt = Question(original, profile_for("small", ""), "", "").prompt("", grammar_for(original))

    async def answers(address):
        endpoint = Endpoint(address, {})
        replies = [await endpoint.ask(each) for each in (prompt._replace(grammar=""), prompt)]
        await endpoint.close()
        return replies

    with LocalModel(model) as local:
        assert not stat.S_IMODE(Path(local.address.socket).parent.stat().st_mode) & 0o077
        free, forced = asyncio.run(answers(local.address))
    assert free.text and forced.text
    # A reply that was cut off is refused, and need not have all.
    assert not forced.is_whole or all(forced.text.lower().count(each) == 1 for each in ("<b>", "</b>", "{name}"))
    assert not forced.is_whole or "fichero" in forced.text.lower()


def test_a_file_is_a_model_like_any_other(model):
    """Which of the drafts are sound depends on the processor."""
    sources = ["My name is {name}.", "{name} is a good friend.", "The house is big.", "Where is the library?"]
    sources += ["I am very happy today.", "I live in Madrid.", "How are you today?", "The water is cold."]
    with Translator(model) as translator:
        results = dict(zip(sources, translator.translate_many(sources, to="es"), strict=True))
    texts = {source: each.text for source, each in results.items() if not isinstance(each, Exception)}
    assert texts, results
    assert all(source.count("{name}") == text.count("{name}") for source, text in texts.items())


def test_it_ends_with_its_parent(model):
    program = f"from phrasewright.drafting.local_model import *; m = LocalModel({model!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        assert not [each for each in child.net_connections("inet") if each.status == "LISTEN"]
        parent.send_signal(signal.SIGKILL)
    psutil.wait_procs([child], timeout=10)
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "bad.gguf").write_text("no model")
    with pytest.raises(ModelError, match=r"cannot load .*bad.gguf"):
        LocalModel(str(tmp_path / "bad.gguf"))
