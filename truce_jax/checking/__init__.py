"""Checks what anyone wrote about their data: from words to claims, and then to their truth."""
