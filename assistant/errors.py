"""The error that a user can put right."""


class UserError(Exception):
    """A fault in a file, a setting or the machine. Its message says which, and is shown with no traceback."""
