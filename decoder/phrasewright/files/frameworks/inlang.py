"""inlang's message format. A message with variants declares its inputs and selectors in code."""

from phrasewright.files.frameworks.framework import Framework, Leaf


class Inlang(Framework):
    def value_of(self, leaf: Leaf, source: str, to: str) -> str | None:
        if len(leaf.path) < 3 or leaf.path[-2] not in ("declarations", "selectors") or not leaf.path[-1].isdigit():
            return None
        is_code = leaf.text.startswith(("input ", "local ")) or (leaf.path[-3].isdigit() and " " not in leaf.text)
        return leaf.text if is_code else None
