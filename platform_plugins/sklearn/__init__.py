"""The models as scikit-learn estimators. Here X is samples x features."""

from platform_plugins.sklearn.estimators import (
    AdaBoostAutoClassifier,
    AdaBoostClassifier,
    DecisionTreeClassifier,
)

__all__ = ["AdaBoostAutoClassifier", "AdaBoostClassifier", "DecisionTreeClassifier"]
