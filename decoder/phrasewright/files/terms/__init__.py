"""Glossaries and termbases, as users save them."""
