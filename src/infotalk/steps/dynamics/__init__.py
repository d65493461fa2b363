"""How a value moves within a dialogue: topics, trends and peaks."""
