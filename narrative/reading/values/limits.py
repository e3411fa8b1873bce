"""Limits on input, far above real use, so that a wrong or hostile file is refused quickly."""

MAX_BYTES = 2_000_000_000  # also keeps every position in a file within an int32
MAX_LINE_BYTES = 16_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000
MAX_NESTING = 64
MAX_EXPANSION = 300  # unpacked bytes for each packed one; real logs reach about 50
EXPANSION_GRACE_BYTES = 32_000_000  # a small file may expand as it likes
