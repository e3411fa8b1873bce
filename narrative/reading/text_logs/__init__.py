"""Raw lines to times, levels and templates. See docs/server-logs.md.

It rests on four ideas, which `files` takes in this order:

1. A transport's spelling comes off first, so that a record is one line (`spelling`).
2. Lines that differ only in their digits are alike (`skeletons`). One of them shows whether any
   may hold `secrets`. `parsing` fills in a `Line` for one, and `scanning` gives them all their
   columns. Stamps are then read as a table's times are, and `dates` settles what they leave open.
3. An entry is a line with its continuations, and a wrapper's message is a text of lines again
   (`entries`).
4. Entries with times are a log (`messages`), whether they came from a text or from `tables`.
   `joining` makes one log of several, and `templates` labels it.
"""
