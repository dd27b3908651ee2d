"""A multilingual encoder that says how well a text translates its source, and which words belong together."""
