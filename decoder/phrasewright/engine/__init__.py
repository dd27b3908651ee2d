"""Implementations of the search's model protocol."""
