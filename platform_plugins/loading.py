"""Opening a saved model on the face that it was saved from."""

import os
from typing import Any

from platform_plugins.errors import InputError
from platform_plugins.models.plugin import MODELS


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted model that `save` wrote to `path`, on the face that it was saved from."""
    from platform_plugins.storage.model_file import read  # too heavy for `import platform_plugins`

    saved = read(path)
    kinds: tuple[Any, ...] = MODELS
    if saved.face == "scikit-learn":
        from platform_plugins.sklearn.estimators import ESTIMATORS

        kinds = ESTIMATORS
    kind = next(kind for kind in kinds if kind.model_name == saved.model)
    try:
        model = kind(**saved.hyperparameters)
    except (TypeError, ValueError) as error:
        raise InputError(f"the saved hyperparameters do not suit {saved.model}: {error}") from None
    model._adopt(saved.fitted)
    return model
