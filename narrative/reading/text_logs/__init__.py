"""Raw lines to times, levels and templates. See docs/server-logs.md.

The data's path, which `files` follows: `spelling` (one record a line), `recognition` (is it such a
log?), `scanning` (`parsing` reads one of each set of lines that `skeletons` finds alike), `dates`,
`entries` (continued and wrapped lines), `messages` (one file's log), `joining` and `templates`.
`tables` brings a table's column of messages onto that path.
"""
