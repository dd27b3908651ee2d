"""Fetching drafts from a language model's endpoint."""
