"""The story of a series, from the model's best tiling to sentences.

`telling` runs the model, and `trace` holds the line. `course`, `stretches`, `rough` and `spikes`
make claims of the tiling's programs, `cycle` and `ending` find more, and `noticing` gathers them.
`outline` groups them into sentences, which `clauses` and `sentences` word with `terms`.
"""
