"""Scores for generated images."""

from kgan.metrics.classifier import Classifier
from kgan.metrics.frechet import fid
from kgan.metrics.scoring import ClassifierFID, Score

__all__ = ["Classifier", "ClassifierFID", "Score", "fid"]
