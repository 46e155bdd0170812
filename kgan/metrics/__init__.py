"""Scores for generated images: functions of features, Keras metrics, and a `Scorer` that gives them all at once."""

from kgan.metrics.confidence import inception_score
from kgan.metrics.copying import memorisation
from kgan.metrics.curves import prd
from kgan.metrics.equivariance import equivariance
from kgan.metrics.extractors import Classifier, Extractor
from kgan.metrics.extractors import get as extractor
from kgan.metrics.frechet import fid
from kgan.metrics.keras_metrics import FID, KID, PRD, DensityCoverage, InceptionScore, Memorisation, PrecisionRecall
from kgan.metrics.kernel import kid
from kgan.metrics.manifolds import density_coverage, precision_recall
from kgan.metrics.perceptual import PerceptualDistance
from kgan.metrics.scores import Scores
from kgan.metrics.scoring import Scorer
from kgan.metrics.smoothness import path_length
from kgan.metrics.variety import diversity

__all__ = [
    "FID",
    "KID",
    "PRD",
    "Classifier",
    "DensityCoverage",
    "Extractor",
    "InceptionScore",
    "Memorisation",
    "PerceptualDistance",
    "PrecisionRecall",
    "Scorer",
    "Scores",
    "density_coverage",
    "diversity",
    "equivariance",
    "extractor",
    "fid",
    "inception_score",
    "kid",
    "memorisation",
    "path_length",
    "prd",
    "precision_recall",
]
