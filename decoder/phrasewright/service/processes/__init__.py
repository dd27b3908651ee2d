"""The search processes, and the queue before them."""
