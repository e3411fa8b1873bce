"""What a cell means: numerals, times and durations, and the table of columns that holds them."""
