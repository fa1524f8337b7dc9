"""The platform's Bayesian network classifiers, as one plugin over shared count tables."""
