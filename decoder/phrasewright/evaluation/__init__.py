"""Measures of translations and word links, for `phrasewright evaluate` and the benchmarks."""
