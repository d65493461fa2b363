"""Measures between speakers, with their controls."""
