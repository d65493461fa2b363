"""How an option is declared, and the options that belong to no one analysis."""
