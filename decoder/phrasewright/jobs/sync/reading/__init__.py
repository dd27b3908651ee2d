"""Reads a source and its translation, and finds out who wrote each text."""
