"""Tunes the judge on the translations of software projects."""
