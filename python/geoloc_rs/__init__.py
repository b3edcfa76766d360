"""Tells which prefecture a Japanese text, or its author, is from."""
