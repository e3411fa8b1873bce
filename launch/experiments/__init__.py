"""The parts of launch/reproduce.py: which runs there are, how each is done, and the report."""
