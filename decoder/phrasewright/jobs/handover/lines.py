"""Tasks as JSON Lines."""

from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from phrasewright.errors import first_problem
from phrasewright.jobs.handover.task import Answer, Task


def written(tasks: Sequence[Task]) -> bytes:
    return "".join(task.model_dump_json(exclude_defaults=True) + "\n" for task in tasks).encode()


def answers(text: str) -> Iterator[Answer | str]:
    """Yield each line's answer, or what is wrong with the line."""
    for number, line in enumerate(text.split("\n"), 1):
        # An assistant may leave the fence of a code block around its answer.
        if line.strip() and not line.startswith("```"):
            try:
                yield Answer.model_validate_json(line)
            except ValidationError as error:
                yield f"line {number}: {first_problem(error)}; each line must be one JSON object, as `pending` wrote it"
