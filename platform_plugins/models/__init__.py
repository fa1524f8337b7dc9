"""The decision tree and AdaBoost, on the platform's interfaces."""
