"""Microplanning (§5.3): the one writer, and the words of each kind of claim."""
