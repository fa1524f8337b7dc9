"""The models as scikit-learn estimators. Here X is samples x features."""

from platform_plugins.sklearn.estimators import AdaBoostClassifier, DecisionTreeClassifier

__all__ = ["AdaBoostClassifier", "DecisionTreeClassifier"]
