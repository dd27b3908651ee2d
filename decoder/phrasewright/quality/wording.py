"""A finding as the sentence that a person reads. No code depends on these words."""

from phrasewright.quality.analysis import analysed
from phrasewright.quality.checks.length import over_its_limit
from phrasewright.quality.finding import Context, Finding
from phrasewright.text.messages.registry import syntax_named

_MOST_NAMED = 5


def message_of(finding: Finding) -> str:
    evidence = finding.evidence
    facts = {"lost": ", ".join(evidence.lost[:_MOST_NAMED]), "added": ", ".join(evidence.added[:_MOST_NAMED])}
    lacking = [f"{{{name}}}" for name, value in facts.items() if not value]
    fitting = (wording for wording in finding.kind.wordings if not any(field in wording for field in lacking))
    return next(fitting, finding.kind.wordings[-1]).format_map(facts)


def length_warnings(text: str, max_length: int) -> list[str]:
    message = analysed(text, syntax_named("plain"), "text")
    found = over_its_limit.check(message, message, Context(max_length=max_length))
    return [message_of(Finding(over_its_limit, evidence, is_refused=False)) for evidence in found]
