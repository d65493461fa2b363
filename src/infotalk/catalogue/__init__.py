"""What the analyses declare about themselves, and the commands, docstrings and lookups that follow from it.

Nothing here imports a heavy library, so that `--help` answers at once.
"""
