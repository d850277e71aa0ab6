"""The trained weights, installed as `assistant.models`."""
