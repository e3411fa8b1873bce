"""From the tokens of a text to its statements."""
