"""Homerecall: an offline voice assistant that answers questions about what happened at home."""
