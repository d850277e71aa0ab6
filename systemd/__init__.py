"""The service unit, installed as `assistant.systemd`."""
