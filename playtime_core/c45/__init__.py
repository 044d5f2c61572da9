"""Quinlan's C4.5 decision tree, with the same answers as Weka's J48."""

from playtime_core.c45.arff import to_arff
from playtime_core.c45.classifier import C45Classifier, predict_in_folds
from playtime_core.c45.describing import outline

__all__ = ["C45Classifier", "outline", "predict_in_folds", "to_arff"]
