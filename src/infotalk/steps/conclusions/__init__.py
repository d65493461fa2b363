"""The steps that take all measures: comparing groups, and predicting an outcome."""
