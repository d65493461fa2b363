"""A folder for each analysis. Its `spec.py` declares an `ANALYSIS`, which is all that the engine knows of it."""

# `analyze` takes the steps in this order, and the report tells them in it.
FOLDERS = (
    "analyze",
    "corpus",
    "sync",
    "training",
    "information",
    "roles",
    "topics",
    "trends",
    "pairs",
    "spectra",
    "tags",
    "alignment",
    "turns",
    "codes",
    "peaks",
    "similarity",
    "couple",
    "gain",
    "compare",
    "predict",
    "robustness",
)
