"""The steps that `options/steps.py` lists. Each takes a `Run`, and returns its record."""
