"""The kinds of association between two events (Table 2 of the paper)."""

import enum


class Association(enum.StrEnum):
    EXPECTED_SEQUENCE = "expected sequence"
    UNEXPECTED_SEQUENCE = "unexpected sequence"
    INSTEAD = "instead"
    CONJUNCTION = "conjunction"
    REPETITION = "repetition"
    SAME_CATEGORY = "same category"
    SIMILARITY = "similarity"  # the same argument or circumstance, such as an actor or a place
    MANUAL = "manual rule"
    PROXIMITY = "temporal proximity"
