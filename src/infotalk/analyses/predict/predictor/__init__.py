"""The predictor that `predict` saves: fitting it, its files, and applying it to new talk."""
