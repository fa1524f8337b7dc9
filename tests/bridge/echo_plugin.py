"""A plugin that tells the C++ driver what reached it."""

import gc
import sys

import numpy as np

from platform_plugins import Classifier, hookimpl


@hookimpl
def register_models(register):
    register("Echo", Echo)


class Unprintable(Exception):
    def __str__(self):
        raise TypeError


class Echo(Classifier):
    def trainModel(self, weights, smoothing):
        self.X = self.data.X
        received = (self.X.tolist(), self.data.y.tolist(), weights.tolist(), smoothing.name)
        self.notes = [str(value) for value in received]

    def computeProbabilities(self, X):
        return np.eye(self.getClassNumStates())[np.zeros(X.shape[1], int)]

    def show(self):
        return self.features

    def dump_cpt(self):
        return str(self.states)

    def allocated_blocks(self):
        gc.collect()
        sys._clear_type_cache()
        return sys.getallocatedblocks()

    def fail(self, kind):
        raise {"plain": OSError("año"), "exit": SystemExit(3), "unprintable": Unprintable()}[kind]
