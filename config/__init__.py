"""Example settings, installed as `assistant.examples`."""
