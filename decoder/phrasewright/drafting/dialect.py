"""What one endpoint takes. Providers differ, and each says in its refusals how."""

import re
from collections.abc import Mapping

from phrasewright.drafting.prompt import Prompt

_THINKING_ROOM = 8000  # tokens
_TEMPERATURE, _LIMIT, _NEWER_LIMIT, _EFFORT = "temperature", "max_tokens", "max_completion_tokens", "reasoning_effort"
_GRAMMARS = ("grammar", "structured_outputs")  # llama.cpp's, and vLLM's


class Dialect:
    """`given` are the user's own parameters, which are never changed."""

    def __init__(self, model: str, given: Mapping[str, object]) -> None:
        self._model = model
        self._given = given
        self._refused: set[str] = set()
        self._thinks = False
        self._needs_room = False
        self._wants_structure = False

    def body(self, prompt: Prompt) -> dict[str, object]:
        body: dict[str, object] = {"model": self._model, _TEMPERATURE: 0}
        body[_NEWER_LIMIT if _LIMIT in self._refused else _LIMIT] = (
            prompt.most_tokens + _THINKING_ROOM * self._needs_room
        )
        if prompt.is_chat:
            content = [prompt.structured] if self._wants_structure and prompt.structured else prompt.user
            system = [{"role": "system", "content": prompt.system}] if prompt.system else []
            body["messages"] = [*system, {"role": "user", "content": content}]
        else:
            body |= {"prompt": prompt.user, "stop": list(prompt.stop)}
        if self._thinks:
            body[_EFFORT] = "none"
        if prompt.grammar:
            body |= {"grammar": prompt.grammar, "structured_outputs": {"grammar": prompt.grammar}}
        own = {name: value for name, value in body.items() if name not in self._refused}
        return {name: value for name, value in (own | dict(self._given)).items() if value is not None}

    def learn_from_refusal(self, body: Mapping[str, object], message: str, parameter: str) -> None:
        """`parameter` is the one that the provider has named apart from its message, if it has."""
        if "source_lang_code" in message:
            self._wants_structure = True
            return
        optional = [name for name in (*_GRAMMARS, _EFFORT, _TEMPERATURE, _LIMIT, _NEWER_LIMIT) if name in body]
        named = [parameter] if parameter in optional else [name for name in optional if name in message]
        if not named and re.search("(?i)think|reasoning", message):
            named = [_EFFORT]
        self._refused.update(named[:1])

    def learn_from_thinking(self, body: Mapping[str, object]) -> None:
        """The model has spent its tokens on thought. It is first asked not to think, and otherwise given room."""
        self._needs_room |= _EFFORT in body or _EFFORT in self._refused
        self._thinks = True
