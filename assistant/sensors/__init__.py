"""Turning the messages that sensors send into events."""
