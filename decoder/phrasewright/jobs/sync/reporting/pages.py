"""What a check says about a page as a whole."""

from collections import Counter
from collections.abc import Iterator

from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep


def copied_prose(plan: FilePlan) -> Iterator[Finding]:
    source = plan.pair.pairing.source.as_posix()
    for line, name in plan.pair.source.copied_prose:
        message = "it looks like text and is not translated; to have it translated, add its name to text_names"
        yield Finding(source, "", "copied-text", name, message, line, severity="warning")


def skeleton_differences(plan: FilePlan) -> Iterator[Finding]:
    """A page that sync is about to change is not compared, since its differences are told already."""
    pair = plan.pair
    if pair.target is None or not all(isinstance(each, Keep) for each in plan.operations.values()):
        return
    ours, theirs = (Counter(piece for _, piece in each.skeleton) for each in (pair.source, pair.target))
    lines = {piece: line for line, piece in pair.target.skeleton}
    for piece in ours - theirs:
        message = "the source has it, and the translation lacks it"
        yield Finding(pair.name, pair.pairing.to, "skeleton", piece[:200], message, severity="warning")
    # A translated heading is given its source's anchor, so that links to it still work.
    for piece in (piece for piece in theirs - ours if not piece.startswith(("{#", "{ #"))):
        message = "the translation has it, and the source does not"
        yield Finding(pair.name, pair.pairing.to, "skeleton", piece[:200], message, lines[piece], severity="warning")
