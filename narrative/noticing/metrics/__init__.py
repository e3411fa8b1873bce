"""What was unusual in a metric. See docs/metrics.md.

`grid` lays the readings on a calendar. `expectation` estimates level, trend and cycles,
`departures` scores the remainder at several time scales, `episodes` finds where each departure
starts and ends, and `levels` makes it a claim. `silences` tells of missing or frozen values,
`standing` of slides and records, `totals` of rows that come at will, and `moves` of broken rules.
`metric` runs them all, and `stretches` shares out their findings among the periods.
"""
