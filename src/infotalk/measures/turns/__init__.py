"""What speakers do with their turns: feedback, questions, repair and uptake."""
