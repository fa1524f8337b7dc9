"""The errors that a user can cause. The command line prints these without a traceback."""

import warnings


class InputError(ValueError):
    """Data, a file or a setting cannot be used; the message names the cause."""


class NotFittedError(InputError, RuntimeError):
    """A model was used before `fit`."""

    def __init__(self, message: str = "Classifier has not been fitted") -> None:
        super().__init__(message)


class DataWarning(UserWarning):
    """A column may give the class away, or may not mean what it is read as."""


# Where this package is the caller, the data was checked as its file was read.
warnings.filterwarnings("ignore", category=DataWarning, module=r"platform_plugins\.")
