"""From text to a table: its dialect, its header, its body and its columns of time."""
