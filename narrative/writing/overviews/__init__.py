"""The words of an overview, for a person and for cases."""
