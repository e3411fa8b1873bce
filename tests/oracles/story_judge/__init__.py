"""Reads a series' story as a person would, and checks each sentence against the data.

It sees only the text and the series, and imports nothing of the writer's: not its phrases, not its
thresholds, and not its evidence. Words that it cannot read count as false.

>>> [fault.reason for fault in faults("It rose from 1 at row 0 to 4 at row 2.", [1, 2, 3])]
['no point has the value 4 at row 2']
"""

from tests.oracles.story_judge.verdicts import Fault, faults

__all__ = ["Fault", "faults"]
