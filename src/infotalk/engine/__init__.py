"""The machinery that takes steps and keeps their results. It knows the analyses only through the catalogue."""
