"""The story of a series, from its phases to sentences.

`trace` holds the line, `corners` picks the points at which to cut it, and `moves` says what it does
between them. `cycle`, `spikes` and `ending` find the rest, `plan` chooses, and `writer` words it.
"""
