"""Raw lines to times, levels and templates. See docs/server-logs.md.

The data's path: `recognition` (is it such a log?), `skeletons` and `scanning` (lines that are
alike are parsed once, by `layout` or `records`), `stamps` and `dates` (times), `files`, `joining`
and `templates`. `tables` brings a table's column of messages to the same end.
"""
