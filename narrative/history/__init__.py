"""A log laid out in time: its timeline, its periods, and what it covers of them."""
