"""Each file checks one family of faults. `review.py` lists them."""
