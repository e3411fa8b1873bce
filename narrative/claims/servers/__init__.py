"""What a text may state of a server's log. Times are instants, and positions are in its `Feed`."""
