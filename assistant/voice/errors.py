"""What can go wrong with speech, in words fit to show the user."""


class VoiceError(Exception):
    """A recording, a model, the synthesiser or a sound device cannot be used."""
