#!/bin/sh
# Cross-validates our models and scikit-learn's ensembles on the built-in data, and compares them.
set -e
platform-plugins run -d all --folder demo --quiet --title Demo \
    -m AdaBoostAuto -m AdaBoost -m DecisionTree \
    -m SklearnAdaBoost -m RandomForest -m ExtraTrees -m Bagging -m HistGradientBoosting
platform-plugins compare --folder demo --html demo/report.html
