"""Runs the searches that journeys ask for, in shared batches."""
