#!/bin/sh
# Two comparisons on the built-in data: against the platform's Bayesian classifiers once it is
# discretized, and against scikit-learn's ensembles as it is.
set -e
platform-plugins run -d all --discretize --folder demo/discretized --quiet --title Demo \
    -m AdaBoost -m TAN -m KDB -m AODE -m BoostAODE
platform-plugins compare --folder demo/discretized --html demo/discretized/report.html

platform-plugins run -d all --folder demo --quiet --title Demo \
    -m AdaBoostAuto -m AdaBoost -m DecisionTree \
    -m SklearnAdaBoost -m RandomForest -m ExtraTrees -m Bagging -m HistGradientBoosting
platform-plugins compare --folder demo --html demo/report.html
