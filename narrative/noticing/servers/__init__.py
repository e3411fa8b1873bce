"""What stands out in a server's log. `survey` runs the detectors. See docs/server-logs.md."""
