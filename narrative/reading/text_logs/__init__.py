"""Raw lines to times, levels and templates. See docs/server-logs.md.

The data's path: `recognition` (is it such a log?), `scanning` (lines that `skeletons` finds
alike are parsed once, by `forms` with `layout` or `records`), `stamps` and `dates` (times),
`files`, `joining` and `templates`. `tables` brings a table's column of messages there too.
"""
