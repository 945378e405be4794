"""One package for each feature. Its `feature.py` declares what it adds to the core."""
