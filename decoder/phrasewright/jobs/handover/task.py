"""One string that waits for a translator, with all that they need to know."""

from pydantic import BaseModel

from phrasewright.files.memories.decisions import Decision


class Answer(BaseModel):
    """What `apply` reads of a task."""

    file: str
    key: str
    language: str
    source: str
    translation: str | None = None
    old_translation: str = ""  # what the file has, and the new text replaces
    equal_sources: int = 0  # how many strings of the file have this source

    def decision(self, number: int) -> Decision:
        """`number` is its place in its file. Of two answers for one string, the later counts."""
        text = self.translation or ""
        return Decision(
            file=self.file,
            key=self.key,
            language=self.language,
            source=self.source,
            offered="",
            target=text,
            decided_at=number,
            replaces=self.old_translation,
            equal_sources=self.equal_sources,
        )


class Task(Answer):
    state: str  # missing, outdated or broken
    problem: str = ""
    old_source: str = ""
    note: str = ""
    markup: str = ""
    plural_form: str = ""
    sample_number: str = ""  # for which this form is shown
    plural_forms: dict[str, str] = {}  # that a plural within the text needs, each with a sample number
    max_length: int = 0
    formality: str = ""
    terms: dict[str, str] = {}
    forbidden: list[str] = []
    neighbours: list[str] = []
    similar: list[tuple[str, str]] = []  # people's translations of similar sources
    instructions: str = ""
