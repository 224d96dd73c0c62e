"""Foreign code and trained models, turned into a `Problem` and a `Solution`."""
