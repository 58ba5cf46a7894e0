"""Failures that the user can act on. Their text is shown as it stands."""


class InputError(ValueError):
    """A file, name or setting cannot be used. One line names the file, the place and the cause."""


class NotEnoughData(InputError):
    """The data cannot support an answer. The text says what would be enough."""
