"""Measurements on public data. Run them from the repository's root: python -m benchmarks.NAME --help"""
