"""What was unusual in a metric. See docs/metrics.md.

`readings` takes a series as what it measures, and `grid` lays it on a `calendar`. `expectation`
estimates level, trend and cycles, `departures` scores the remainder at several time scales, and
`episodes` finds where each departure starts and ends. `silences` tells of missing or frozen
values, `standing` of slides and records, and `moves` of broken rules. `metric` runs them all.
"""
