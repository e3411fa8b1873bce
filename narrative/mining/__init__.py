"""Sequential association rule mining (§4.1 of the paper)."""

from narrative.mining.counting import Counts, RuleType
from narrative.mining.rules import Candidates, Criteria, Rule, judge_candidates, list_rules

__all__ = [
    "Candidates",
    "Counts",
    "Criteria",
    "Rule",
    "RuleType",
    "judge_candidates",
    "list_rules",
]
