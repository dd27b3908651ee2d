"""Decides what happens to each string."""
