"""Wording, categories and manual rules, as TOML."""
