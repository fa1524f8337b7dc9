"""Self-tuning: runs of boosting race on folds of the training rows, and the best are blended."""

from platform_plugins.core.tuning.blending import train_auto

__all__ = ["train_auto"]
