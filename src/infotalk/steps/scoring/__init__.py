"""Giving the talk its bits, and training and comparing the models that do."""
