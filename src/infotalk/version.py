"""The release, in the one place that the build and every `run.json` read."""

__version__ = "0.3.0"
