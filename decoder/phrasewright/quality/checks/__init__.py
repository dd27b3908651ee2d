"""Each file checks one family of faults. `profiles.py` says who refuses which."""
