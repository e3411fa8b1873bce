"""The story of a series, from its phases to sentences.

`trace` holds the line, `corners` picks the points at which to cut it, `moves` says what it does
between them, and `course` makes claims of that. `cycle`, `spikes` and `ending` find more claims,
and `noticing` gathers them. `outline` groups them into sentences, which `clauses` and
`sentences` word with the figures and dates of `terms`.
"""
