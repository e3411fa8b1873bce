"""Raw lines to times, levels and templates. See docs/server-logs.md.

The data's path: `spelling` (one record a line), `recognition` (is it such a log?), `scanning`
(lines that `skeletons` finds alike are parsed once, by `forms` with `parsing`), `entries`
(continued and wrapped lines), `stamps` and `dates` (times), `files`, `joining` and `templates`.
`tables` brings a table's column of messages there too.
"""
