"""Sequential association rule mining (§4.1 of the paper)."""

from narrative.mining.counting import Counts, RuleType
from narrative.mining.rules import Candidates, Rule, list_rules

__all__ = ["Candidates", "Counts", "Rule", "RuleType", "list_rules"]
