"""Offers the library to language-model agents, as tools. See docs/agents.md."""
