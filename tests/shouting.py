"""Files and jobs without a model: a translator that writes text in capitals, and leaves codes alone."""

import re
import sys
import time
from concurrent.futures import Future
from pathlib import Path

from phrasewright import InputError, Link, Translation
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import read_document
from phrasewright.jobs.batch.job import BatchJob, BatchOptions
from phrasewright.jobs.batch.tasks import Layout
from phrasewright.jobs.route import Route
from phrasewright.jobs.work import Policy, Work
from phrasewright.text.messages.message import Message
from phrasewright.text.messages.registry import syntax_named

_PARTS = re.compile(
    r"<[^<>]*>|&#?\w+;|%#@\w+@|%(?:\[\d\])?\w|\[/?(?:url|box)\]|(?<!\{)\{++[^{}]*+\}+|`[^`]*`|(?P<word>[^\W\d]+)"
)


def shout(segment, to="de"):
    if "unspeakable" in segment.text:
        return InputError("it cannot be said")
    return through_syntax(segment, in_capitals, to)


def through_syntax(segment, change, to="de"):
    """Each branch is changed, and the message is put together and checked as the real ones are."""
    message = Message(segment, syntax_named(segment.syntax), to)
    whole = message.assemble([change(branch.segment) for branch in message.branches])
    return InputError(whole) if isinstance(whole, str) else whole


def in_capitals(segment):
    words = [match.span() for match in _PARTS.finditer(segment.text) if match["word"]]
    text = _PARTS.sub(lambda match: match[0].upper() if match["word"] else match[0], segment.text)
    return Translation(text, -1.0, tuple(Link(span, span, "phrase") for span in words), ())


def translated(content, kind, to="de", translate=None, retranslate=False, memory=None, name=""):
    data = content if isinstance(content, bytes) else content.encode()
    work = Work(read_document(data, kind, Purpose(to, path=Path(name))), Policy(retranslate, memory))
    for index, segment in work.requests():
        work.take(index, translate(segment) if translate else shout(segment, to))
    return work.output() if isinstance(content, bytes) else work.output().decode()


def run_job(inputs, outputs, languages=("de",), identity="", glossary=None, pause=0.0, options=None, **layout):
    """The job's report, and the texts that went to the translator."""
    sent = []

    def submit(segment):
        sent.append(segment.text)
        time.sleep(pause)
        future, result = Future(), shout(segment)
        (future.set_exception if isinstance(result, InputError) else future.set_result)(result)
        return future

    routes = {to: Route("en", to, submit, identity + to, glossary) for to in languages}
    job = BatchJob(Layout(inputs, outputs, languages, **layout), routes, options or BatchOptions())
    job.run()
    return job.report, sent


if __name__ == "__main__":
    print("ready", flush=True)
    run_job(Path(sys.argv[1]), Path(sys.argv[2]), pause=0.001)
