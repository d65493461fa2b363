"""The machinery that takes a command's steps, and keeps track of what they made."""
