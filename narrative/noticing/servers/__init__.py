"""What stands out in a server's log. See docs/server-logs.md.

A `feed` holds the lines and says which days are the reference. `bursts`, `shares`, `rare_lines`,
`jobs` and `silences` each give `signs`, and `survey` runs them all.
"""
