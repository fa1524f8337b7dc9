"""The errors that a user can cause. The command line prints these without a traceback."""


class InputError(ValueError):
    """Data, a file or a setting cannot be used; the message names the cause."""


class NotFittedError(InputError, RuntimeError):
    """A model was used before `fit`."""

    def __init__(self, message: str = "Classifier has not been fitted") -> None:
        super().__init__(message)
