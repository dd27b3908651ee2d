"""Templates for the Triton configuration of each model in a bundle."""
