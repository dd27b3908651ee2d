"""Shipped calibrations. README.md beside this file says how they were made."""
