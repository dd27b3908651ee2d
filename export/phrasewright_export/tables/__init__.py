"""Learning and importing phrase tables. Use it through `phrasewright table`."""
