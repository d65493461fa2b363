"""Times for a typed transcript, from its recording."""
