"""What passes between the front process and a search process."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from phrasewright.drafting.settings import Address, DraftSettings
from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.machine import Device
from phrasewright.running.scheduling.lanes import Caller
from phrasewright.service.glossaries.store import GlossaryStore
from phrasewright.service.statuses import InternalError
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment, Translation

# A segment is translated, or is refused, or met a fault of ours.
Outcome = Translation | InputError | InternalError


@dataclass(frozen=True)
class WorkerConfig:
    bundles: dict[str, Path]
    glossaries: dict[str, dict[str, Glossary]]  # by name and target language
    store: GlossaryStore
    device: Device
    triton: str | None
    threads: int
    identifiers: bool
    patterns: list[str]
    megabytes: int  # of models that a process holds at once
    drafts: DraftSettings = field(default_factory=DraftSettings)
    local: dict[str, tuple[Address, str]] = field(default_factory=dict)  # the server of each GGUF model, by its name


@dataclass(frozen=True)
class CheckedRequest:
    """Its languages are the model's own, and its model and glossary are keys of WorkerConfig."""

    request: Request
    fingerprint: str  # of the model
    stored: tuple[tuple[str, str], ...] = ()  # stored glossaries, by id and revision
    via: str | None = None  # a model that first translates into English
    allows_drafts: bool = False

    @property
    def model(self) -> str:
        return self.request.model or ""

    @property
    def languages(self) -> tuple[str, str]:
        return self.request.source or "", self.request.to

    def changed(self, **changes: Any) -> "CheckedRequest":
        return replace(self, request=replace(self.request, **changes))


@dataclass(frozen=True)
class Order:
    id: int
    caller: Caller
    route: CheckedRequest
    segment: Segment


@dataclass(frozen=True)
class Cancel:
    id: int


@dataclass(frozen=True)
class NewGlossaries:
    glossaries: dict[str, dict[str, Glossary]]


@dataclass(frozen=True)
class Done:
    id: int
    outcome: Outcome
    first_step: float | None
    engine_seconds: float


@dataclass(frozen=True)
class Failed:
    """The segment was fine, but the engine or the program was not."""

    id: int
    error: PhrasewrightError


@dataclass
class ModelUsage:
    """One model's work since the last report."""

    batch_sizes: list[int] = field(default_factory=list)
    engine_seconds: float = 0.0
    search_seconds: float = 0.0
    source_tokens: int = 0
    target_tokens: int = 0
    rows: int = 0


@dataclass(frozen=True)
class UsageReport:
    usage: dict[str, ModelUsage]


@dataclass(frozen=True)
class Health:
    problem: str | None
    is_fatal: bool = False
