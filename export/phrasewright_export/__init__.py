"""Turns checkpoints into bundles. Use it through `phrasewright export`."""
