"""What the analyses' sentences and figures are made with, and how they are gathered for a result."""
