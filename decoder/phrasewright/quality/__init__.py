"""Decides whether a text is an acceptable translation of its source, whoever wrote it. No model is needed."""
