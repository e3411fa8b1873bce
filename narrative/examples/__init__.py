"""Example logs. `python -m tests.simulators.household` writes the household one."""

from pathlib import Path

__all__ = ["SIMULATED_HOUSEHOLD"]

SIMULATED_HOUSEHOLD = Path(__file__).with_name("simulated_household.csv")
