"""A baseline: the findings that a project knows of, so that a check fails only on new ones."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from phrasewright.errors import InputError, first_problem
from phrasewright.files.output import open_output
from phrasewright.jobs.checks.findings import Finding
from phrasewright.storage import refuse_newer_format

FORMAT_VERSION = 1
Identity = tuple[str, str, str, str, str]  # file, language, key, kind, and a digest of what is wrong
# For these, another message is another fault. The others' may name figures or strings that drift.
_TOLD_APART = ("broken", "failed", "term", "number", "link")


class _File(BaseModel):
    phrasewright_baseline: int
    findings: list[Identity]


def identity(finding: Finding) -> Identity:
    """No line number is part of it."""
    detail = ""
    if finding.kind in _TOLD_APART:
        message = re.sub(r"\b(line|character|column) \d+", r"\1", finding.message)
        detail = hashlib.blake2b(message.encode(errors="surrogatepass"), digest_size=4).hexdigest()
    return finding.file, finding.language, finding.key, finding.kind, detail


def read_baseline(path: Path) -> list[Identity]:
    try:
        read = _File.model_validate(json.loads(path.read_text("utf-8-sig")))
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such baseline; --write-baseline makes one") from error
    except ValidationError as error:
        raise InputError(f"{path} is not a baseline: {first_problem(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a baseline: {error}") from error
    refuse_newer_format(path, read.phrasewright_baseline, FORMAT_VERSION)
    return read.findings


def write_baseline(path: Path, identities: Iterable[Identity]) -> None:
    """Write one finding on each line, and sort them, so that the file's diffs can be read."""
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in sorted(identities))
    text = f'{{"phrasewright_baseline": {FORMAT_VERSION}, "findings": [\n{lines}\n]}}\n'
    with open_output(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def new_ones(findings: Sequence[Finding], baseline: Iterable[Identity]) -> list[Finding]:
    """Each entry excuses one finding, since two paragraphs may begin alike."""
    unused = Counter(baseline)
    new = []
    for finding in findings:
        name = identity(finding)
        if unused[name]:
            unused[name] -= 1
        else:
            new.append(finding)
    return new
