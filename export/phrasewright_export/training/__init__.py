"""From parallel text to a bundle. It needs the `train` extra. Use it through `phrasewright train`."""
