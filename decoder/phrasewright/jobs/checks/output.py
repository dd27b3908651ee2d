"""Findings as a summary, as JSON Lines and as SARIF."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from phrasewright.jobs.checks.baseline import identity
from phrasewright.jobs.checks.findings import KINDS, Finding

_MOST_OF_A_KIND = 5
_MOST_DOUBTS = 40
_EXAMPLES_IN_ALL = 60  # unless there are more groups than that


def summary(findings: Sequence[Finding], shows_all: bool, known: int) -> Iterator[str]:
    """Yield the findings by language and kind, with errors first.

    `known` were left out, since the baseline has them.
    """
    groups = defaultdict(list)
    for finding in findings:
        # Doubts about the meaning are ranked across the languages.
        groups[finding.severity, "" if finding.kind == "meaning" else finding.language, finding.kind].append(finding)
    shown = min(max(_EXAMPLES_IN_ALL // max(len(groups), 1), 1), _MOST_OF_A_KIND)
    is_cut = False
    for (severity, language, kind), group in sorted(groups.items()):
        yield f"{language or 'All languages'}, {severity}: {len(group):,} {kind}"
        most = len(group) if shows_all else _MOST_DOUBTS if kind == "meaning" else shown
        is_cut |= len(group) > most
        for finding in group[:most]:
            yield f"  {finding}" + (f" (line {finding.line})" if finding.line else "")
    if is_cut:
        yield "These are the first of each kind. --all lists the rest."
    counts = Counter(finding.severity for finding in findings)
    totals = [f"{count:,} {severity}{'s' * (count != 1)}" for severity, count in sorted(counts.items())]
    if known:
        totals = [*(totals or ["Nothing new"]), f"{known:,} in the baseline"]
    yield ", ".join(totals) or "Everything is up to date."


def json_line(finding: Finding) -> str:
    """A finding with no line of its own, such as a missing string, is on the first."""
    fields = {
        "file": finding.file,
        "line": finding.line or 1,
        "language": finding.language,
        "key": finding.key,
        "kind": finding.kind,
        "severity": finding.severity,
        "message": finding.explanation,
    }
    return json.dumps(fields)


def sarif(findings: Sequence[Finding], folder: str) -> bytes:
    """Version 2.1.0. `folder` is the project's, from the root of its repository."""
    kinds = sorted({finding.kind for finding in findings})
    rules = [{"id": kind, "shortDescription": {"text": KINDS.get(kind, kind)}} for kind in kinds]
    driver = {"name": "Phrasewright", "version": version("phrasewright"), "rules": rules}
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        name = hashlib.sha256(json.dumps(identity(finding)).encode()).hexdigest()[:16]
        seen[name] += 1
        # GitHub reads no other fingerprint. This one has no line in it, so an alert survives a move.
        fingerprints = {"primaryLocationLineHash": f"{name}:{seen[name]}"}
        results.append(_result(finding, folder) | {"partialFingerprints": fingerprints})
    run = {"tool": {"driver": driver}, "results": results}
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1).encode()


def _result(finding: Finding, folder: str) -> dict[str, Any]:
    """A missing string is shown at its source, which is what a pull request has changed."""
    file, line = finding.source_place or (finding.file or "phrasewright.toml", finding.line)
    place = {
        "artifactLocation": {"uri": quote(folder + file, errors="surrogateescape")},
        "region": {"startLine": line or 1},
    }
    text = ": ".join(filter(None, (finding.language, finding.key and repr(finding.key), finding.explanation)))
    # In a message, braces are placeholders and brackets are links.
    for sign, escaped in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        text = text.replace(sign, escaped)
    return {
        "ruleId": finding.kind,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }
