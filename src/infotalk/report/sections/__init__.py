"""A module for each section of the report, whose `SECTION` holds all that the report says and shows of it."""
