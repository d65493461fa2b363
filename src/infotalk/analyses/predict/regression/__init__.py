"""Predicting an outcome out of sample, and each measure's effect on it."""
