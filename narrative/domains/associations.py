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


# §5.2.1: the smaller, the likelier an association is to join the thread. The paper gives no values;
# Figure 7 comes out with Same category from 0.60 to 0.89 and the sequences below it.
PREFERENCES = {
    Association.INSTEAD: 0.0,
    Association.UNEXPECTED_SEQUENCE: 0.1,
    Association.MANUAL: 0.2,
    Association.EXPECTED_SEQUENCE: 0.3,
    Association.REPETITION: 0.4,
    Association.CONJUNCTION: 0.5,
    Association.SAME_CATEGORY: 0.7,
    Association.SIMILARITY: 0.8,
    Association.PROXIMITY: 1.0,
}
