"""Tells people what a plan would do, and what it did."""
