"""Nothing is sent out, destroyed or left hanging, and hard inputs are translated or refused."""

import os
import subprocess
import sys
import threading
from concurrent.futures import wait
from pathlib import Path

import pytest

from fakes import FakeEngine, random_model, translator_on
from phrasewright import InputError, PhrasewrightError, Segment, Translation
from phrasewright.bundle import Bundle
from phrasewright.cli.main import main
from phrasewright.running.searches import Search
from phrasewright_client import Client, SegmentError, ServiceError
from phrasewright_client.wire import segment_message

WARM_RUN = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and os._exit(9))
from phrasewright import Glossary, Translator
with Translator() as translator:
    print(translator.translate("Open the door", to="de", glossary=Glossary([("door", "Luke")])).text.count("Luke"))
    links = (os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd"))
    print([link for link in links if "socket" in link])
"""


def test_a_warm_run_opens_no_connection_and_leaves_nothing_at_home(default_bundle, tmp_path):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and "XDG" not in name}
    command = [sys.executable, "-c", WARM_RUN]
    done = subprocess.run(command, env=environment | {"HOME": str(tmp_path)}, input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (0, "1\n[]\n", [])


@pytest.mark.parametrize(
    "command",
    [
        "translate a.txt --to de -o out --report out",
        "translate a.txt --to de -o a.txt",
        "translate a.txt --to de -o link",
        "translate a.txt --to de -o .",
        "translate a.txt --to de --glossary g.csv --report g.csv",
        "translate a.txt --to de --memory m.po -o m.po",
        "translate a.txt --to fr --memory en.json --memory de.json",
        "translate a.rc --to de -o out",
        "table a.txt a.txt --to de --model BUNDLE -o BUNDLE/new",
        "evaluate empty empty --links",
        "batch skipped out/../elsewhere --to de --report skipped/a.bin",
    ],
)
def test_a_run_that_would_destroy_or_mislead_is_refused(command, tiny_bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"a.txt": "Open\n", "g.csv": "a,b\n", "m.po": 'msgid "a"\nmsgstr "b"\n', "a.rc": "A\n", "empty": ""}
    files |= {"en.json": '{"a": "Open"}', "de.json": '{"a": "Öffnen"}', "skipped/a.bin": "a"}
    Path("skipped").mkdir()
    for name, content in files.items():
        Path(name).write_text(content)
    Path("link").symlink_to("a.txt")
    model = ["--model", "BUNDLE"] * command.startswith(("translate", "batch"))
    assert main([part.replace("BUNDLE", str(tiny_bundle.folder)) for part in command.split() + model]) == 1
    assert {name: Path(name).read_text() for name in files} == files
    assert not Path("out").exists() and not (tiny_bundle.folder / "new").exists()


@pytest.mark.parametrize(
    "segment",
    [
        Segment("Wait " + "😀\n" * 49000),
        Segment("." * 99000),
        Segment("a door", terms=[("door", f"Tür{n}") for n in range(10_000)]),
        Segment("&File " + "x" * 90_000, syntax="interface"),
        Segment("&#" + "1" * 5000 + ";", "html"),
        None,
    ],
    ids=["emoji", "stops", "targets", "accelerator", "entity", "none"],
)
def test_a_hard_input_ends_and_so_does_its_neighbour(translator, segment):
    hard, neighbour = translator.translate_many([segment, "Cancel"], to="de")
    assert isinstance(hard, Translation | InputError) and neighbour.text == translator.translate("Cancel", to="de").text


def test_one_sentences_fault_fails_it_alone(tiny_bundle, monkeypatch):
    model, make_beam = random_model(160, end_bias=6), Search.beam

    def faulty_model(source, prefix):
        return model(source, prefix) if len(source) < 60 else 1 / 0

    monkeypatch.setattr(Search, "beam", lambda self: make_beam(self) if len(self.source.symbols) != 3 else [][0])
    with translator_on(tiny_bundle, FakeEngine(faulty_model), threads=1) as translator:
        futures = [translator.submit(text, to="de") for text in ("one", "one two three", "word " * 12, "two")]
        assert [type(future.exception(30)) for future in futures] == [
            type(None),
            IndexError,
            ZeroDivisionError,
            type(None),
        ]


def test_an_engine_that_cannot_open_fails_its_callers(tiny_bundle):
    engine = FakeEngine(None)
    engine.open = lambda: 1 / 0
    with translator_on(tiny_bundle, engine) as translator:
        assert isinstance(translator.submit("one", to="de").exception(30), ZeroDivisionError)


def test_waiting_sees_a_cancelled_future(tiny_bundle):
    gate, model = threading.Event(), random_model(160, end_bias=6)
    with translator_on(tiny_bundle, FakeEngine(lambda *given: gate.wait() and model(*given))) as translator:
        future = translator.submit("one", to="de")
        assert future.cancel() and wait([future], 5).done == {future}
        gate.set()
    with pytest.raises(PhrasewrightError, match="closed"):
        translator.translate("one", to="de")


FORK_AND_EXIT = """
import os, sys
from phrasewright import PhrasewrightError, Translator
translator = Translator(sys.argv[1])
if not os.fork():
    try:
        translator.translate("one", to="de")
    except PhrasewrightError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
pending = [translator.submit(f"word {n} " * 20, to="de") for n in range(500)]
"""


def test_a_fork_gets_an_error_and_python_ends_with_work_pending(tiny_bundle):
    done = subprocess.run(
        [sys.executable, "-c", FORK_AND_EXIT, tiny_bundle.folder], capture_output=True, text=True, timeout=100
    )
    assert done.returncode == 0 and "does not survive a fork" in done.stdout


def test_the_client_names_misuse():
    with Client("127.0.0.1:1") as client, pytest.raises(TypeError, match="several segments"):
        list(client.translate_stream("one string", to="de"))
    with pytest.raises(ServiceError, match="closed"):
        client.translate("one", to="de")
    with pytest.raises(SegmentError):
        segment_message(None)


def test_a_bundle_is_exported_in_the_precision_that_was_asked_for(tiny_bundle, capsys):
    assert main(["export", "--model", str(tiny_bundle.folder), "--precision", "int8"]) == 0
    assert Bundle.open(Path(capsys.readouterr().out.strip())).manifest.precision == "int8"
