"""Where drafts come from, and which strings are sent there."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from phrasewright.drafting.profiles import profile_named
from phrasewright.errors import InputError

DEFAULT_BELOW = 0.5
ENDPOINT = "endpoint"  # as a model's name, it means the endpoint that the user has given


@dataclass(frozen=True)
class Address:
    """A server that speaks OpenAI's API, and the model to ask there."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    socket: str = ""  # of a local model's server, which is then reached through this file
    is_local_model: bool = False
    at_once: int = 8  # requests of one caller

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        # No message quotes the URL, which may hold a secret.
        if not is_sound or parts.fragment:
            raise InputError("--draft-url: expected a URL such as http://localhost:11434/v1")
        has_other_query = any(name != "api-version" for name, _ in parse_qsl(parts.query, keep_blank_values=True))
        if parts.username or parts.password or has_other_query:
            raise InputError(
                "--draft-url: give the key in PHRASEWRIGHT_DRAFT_KEY; the URL's query may only be api-version"
            )
        if not self.model:
            raise InputError("--draft-url needs --draft-model")
        if not all("!" <= character <= "~" for character in self.key):
            raise InputError("the key for drafts is printable ASCII with no spaces")


@dataclass(frozen=True)
class DraftSettings:
    endpoint: Address | None = None
    below: float = DEFAULT_BELOW  # the confidence under which a string is sent
    is_only: bool = False  # no translation model is used
    most: int | None = None  # strings that may be sent
    instructions: str = ""
    prompt: str = ""  # the name of a prompt's profile; by default, the model's name decides
    parameters: Mapping[str, object] = field(default_factory=dict)  # added to each request; None takes one out
    uses_judge: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.below <= 1:
            raise InputError(f"--draft-below is from 0 to 1, not {self.below}")
        if self.prompt:
            profile_named(self.prompt)

    def identity(self, model: str) -> str:
        """Return what the results depend on. The same model may move to another address."""
        choices = [each for each in (self.prompt, sorted(self.parameters.items()), not self.uses_judge) if each]
        return repr([model, self.below, self.is_only, self.instructions, *choices])


def is_judge_off() -> bool:
    return os.environ.get("PHRASEWRIGHT_NO_JUDGE", "").strip().lower() in ("1", "true", "yes")
