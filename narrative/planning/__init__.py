"""Document planning (§4.3 to §5.2): which facts are told, and in what order."""

from narrative.planning.default import Planner

__all__ = ["Planner"]
