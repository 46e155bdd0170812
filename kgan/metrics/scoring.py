"""Every score from one pass over the images."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kgan import data as loading
from kgan.backend import full_float32
from kgan.data import ImageSet
from kgan.errors import InputError, require_positive, require_seeds
from kgan.files import PathLike
from kgan.metrics import extractors, names, neighbours, sources
from kgan.metrics.confidence import inception_score
from kgan.metrics.copying import NEIGHBOURS, memorisation
from kgan.metrics.curves import CLUSTERS, prd
from kgan.metrics.equivariance import equivariance
from kgan.metrics.extraction import Outputs, extract, real_features
from kgan.metrics.extractors import Classifier, Extractor
from kgan.metrics.frechet import fid
from kgan.metrics.kernel import kid
from kgan.metrics.manifolds import DENSITY_NEIGHBOURS, PRECISION_NEIGHBOURS, manifold_scores
from kgan.metrics.perceptual import PerceptualDistance
from kgan.metrics.samples import subset
from kgan.metrics.scores import CANONICAL_COUNT, Scores
from kgan.metrics.smoothness import default_space, path_length
from kgan.metrics.sources import Source

CLASSIFIER_COUNT = 10_000
LEAST_COUNTS = {
    "precision_recall": PRECISION_NEIGHBOURS + 1,
    "density_coverage": DENSITY_NEIGHBOURS + 1,
    "memorisation": NEIGHBOURS + 1,
    "prd": CLUSTERS,
}


class Scorer:
    """Scores models or images against real ones: `Scorer(data)(gan).fid`.

    Weights are loaded at once, so that missing ones fail early. Real features are taken once, when first needed.

    Args:
        data: The real images: anything that `kgan.data.load` takes or returns, or a translator's data.
        features: The extractor: see `kgan.metrics.extractor`.
        metrics: Any of fid, kid, inception_score, precision_recall, density_coverage, prd, memorisation, path_length
            and equivariance, or "all" for all but the last two. By default, the first three.
        count: Images on each side. By default 50,000 against all the real ones, or 10,000 each for the classifier.
        real_count: Real images, if other than `count`.
        weights: The extractor's file of weights, instead of the published one.
        resize: "standard" or "clean".
        held_out: Real images that training never saw, for the memorisation check.
        vgg_weights: VGG-16's file of weights, for path length, and for precision and recall beside "inception".
        lpips_weights: LPIPS's `vgg.pth`, for path length.
        seed: The first sample's seed. It also chooses subsets.
        cache: Whether to keep the real images' features on disk.
        verbose: Whether to show progress on standard error.
    """

    def __init__(
        self,
        data: Any,
        features: Any = "inception",
        metrics: str | Sequence[str] | None = None,
        *,
        count: int | None = None,
        real_count: int | None = None,
        weights: PathLike | None = None,
        resize: str = "standard",
        held_out: Any = None,
        vgg_weights: PathLike | None = None,
        lpips_weights: PathLike | None = None,
        seed: int = 0,
        cache: bool = True,
        verbose: bool = True,
    ) -> None:
        self.metrics, optional = names.parse(metrics)
        self.data = data if isinstance(data, ImageSet) or hasattr(data, "sides") else loading.load(data)
        if len(self.data.shape) != 3:
            raise InputError(f"scores are for images, but the data's examples have shape {self.data.shape}")
        self._train, self._held_out = sources.stored(self.data), None if held_out is None else sources.stored(held_out)
        if self._held_out is not None:
            self.metrics.add("memorisation")
            self._check_shape("held-out", self._held_out)
        if count is None and (features == "classifier" or isinstance(features, Classifier)):
            count = CLASSIFIER_COUNT
        self.count = CANONICAL_COUNT if count is None else count
        self.real_count = next(limit for limit in (real_count, count, self._train.count) if limit is not None)
        require_positive(count=self.count, real_count=self.real_count)
        require_seeds(seed)
        self.real_count = min(self.real_count, self._train.count)
        self._check_count(min(self.count, self.real_count))
        self.seed, self.cache, self.verbose = seed, cache, verbose
        self.distance = PerceptualDistance(vgg_weights, lpips_weights) if "path_length" in self.metrics else None
        self.extractor = extractors.get(features, weights=weights, resize=resize, data=self.data, verbose=verbose)
        self.extractor.check_shape(self.data.shape)
        if "inception_score" in self.metrics and not self.extractor.has_logits:
            raise InputError(f"inception_score needs a classifier's logits, and {self.extractor.name} gives none")
        self.metrics |= optional if self.extractor.has_logits else set()
        # The published precision and recall are in VGG's features, so those go with the published FID's.
        self.pr_extractor = self.extractor
        if "precision_recall" in self.metrics and self.extractor.name == "inception":
            self.pr_extractor = extractors.get("vgg16", weights=vgg_weights, resize=resize)
        self._features: dict[Extractor, np.ndarray] = {}

    def __call__(self, generated: Any, inputs: Any = None) -> Scores:
        """Scores a model, or images: an array (uint8, or floats in [-1, 1]), a folder or an `ImageSet`.

        `inputs` are a model's conditions, or a translator's sources if those are not the data's.
        """
        fake = self.check(generated, inputs)
        wanted = self.metrics & set(names.OF_FEATURES)
        uses = list({self.pr_extractor if name == "precision_recall" else self.extractor for name in wanted})
        outputs = dict(zip(uses, extract(fake, uses, self._label("generated")) if uses else (), strict=True))
        scores = self._of_features(outputs.get(self.extractor, {}), fake, self._protocol(fake))
        self._add_manifolds(scores, outputs)
        if self.distance is not None:
            options: dict[str, Any] = {"count": fake.count, "seed": self.seed, "verbose": self.verbose}
            scores.values["path_length"] = path_length(generated, self.distance, labels=fake.labels, **options)
            described = {"distance": self.distance.label, "weights": self.distance.described}
            scores.protocol["path_length"] = described | {"space": default_space(generated)}
        if "equivariance" in self.metrics:
            with full_float32():
                scores.values.update(equivariance(generated, fake.count, self.seed)._asdict())
        return scores

    def check(self, generated: Any, inputs: Any = None) -> Source:
        """Raises `InputError` if `generated` can't be scored, before any long work. Returns its images, unmade."""
        fake = sources.generated(generated, self.count, self.seed, self.data, inputs)
        self._check_shape("generated", fake)
        self._check_count(fake.count)
        if (needs_latents := self.metrics & set(names.OF_MODELS)) and not hasattr(generated, "generate"):
            raise InputError(
                f"{min(needs_latents)} is a score of a model with latents: leave it out, or name such a run"
            )
        if "equivariance" in self.metrics:
            equivariance(generated, count=1)
        return fake

    def _of_features(self, outputs: Outputs, source: Source, protocol: dict[str, Any]) -> Scores:
        values: dict[str, float] = {}
        curve = picture = None
        if "fid" in self.metrics:
            values["fid"] = fid(real=self._real(), fake=outputs["features"])
        if "kid" in self.metrics:
            values["kid"], values["kid_std"] = kid(real=self._real(), fake=outputs["features"], seed=self.seed)
        if "inception_score" in self.metrics:
            values["inception_score"], values["inception_score_std"] = inception_score(
                outputs["logits"], seed=self.seed
            )
        if "prd" in self.metrics:
            curve = prd(real=self._real(), fake=outputs["features"], seed=self.seed)
            values |= {"prd_precision": curve.f_score(1 / 8), "prd_recall": curve.f_score(8)}
        if "memorisation" in self.metrics:
            held_out = None
            if self._held_out is not None:
                held_out = real_features(self._held_out, self.extractor, self._label("held-out"), self.cache)
            found = memorisation(train=self._real(everything=True), fake=outputs["features"], held_out=held_out)
            values |= {"copied": found.copied, "copied_expected": found.expected, "memorised": found.memorised}
            protocol["held_out_count"] = None if held_out is None else len(held_out)
            suspects = np.argsort(found.closeness, kind="stable")[: neighbours.ROWS]
            picture = neighbours.sheet(source.read(suspects), self._train, found.nearest[suspects])
        if isinstance(self.extractor, Classifier) and outputs and source.asked is not None:
            values["label_agreement"] = float(np.mean(outputs["logits"].argmax(axis=1) == source.asked))
        return Scores(values, protocol, curve, picture)

    def _add_manifolds(self, scores: Scores, outputs: dict[Extractor, Outputs]) -> None:
        jobs: dict[Extractor, dict[str, int]] = {}
        if "precision_recall" in self.metrics:
            jobs[self.pr_extractor] = {"precision_k": PRECISION_NEIGHBOURS}
            scores.protocol["precision_recall"] = {
                "features": self.pr_extractor.name,
                "weights": self.pr_extractor.weights,
            }
        if "density_coverage" in self.metrics:
            jobs.setdefault(self.extractor, {})["density_k"] = DENSITY_NEIGHBOURS
        for extractor, ks in jobs.items():
            real, fake = self._real(extractor), outputs[extractor]["features"]
            scores.values.update(manifold_scores(real, fake, verbose=self.verbose, **ks))

    def _real(self, extractor: Extractor | None = None, everything: bool = False) -> np.ndarray:
        """The memorisation check needs every training image's features, and then the others' are among those."""
        extractor = extractor or self.extractor
        whole = "memorisation" in self.metrics and extractor is self.extractor
        if extractor not in self._features:
            source = self._train if whole else self._train.up_to(self.real_count, self.seed)
            self._features[extractor] = real_features(source, extractor, self._label("real"), self.cache)
        features = self._features[extractor]
        if everything or len(features) == self.real_count:
            return features
        return features[subset(len(features), self.real_count, self.seed)]

    def _protocol(self, fake: Source) -> dict[str, Any]:
        extractor = self.extractor
        accuracy = {"classifier_accuracy": extractor.accuracy} if isinstance(extractor, Classifier) else {}
        return {
            "features": extractor.name,
            "weights": extractor.weights,
            "published_weights": extractor.published,
            "resize": extractor.resize,
            "shape": list(self.data.shape),
            "fake_count": fake.count,
            "real_count": self.real_count,
            "data_count": self._train.count,
            "data": self.data.fingerprint(),
            "seed": self.seed,
        } | accuracy

    def _label(self, kind: str) -> str | None:
        return f"features of {kind} images" if self.verbose else None

    def _check_shape(self, kind: str, source: Source) -> None:
        if (shape := tuple(source.shape)) != tuple(self.data.shape):
            raise InputError(
                f"the {kind} images have shape {shape}, but the real ones {self.data.shape}: load both at one size"
            )

    def _check_count(self, count: int) -> None:
        least, name = max((LEAST_COUNTS.get(name, 2), name) for name in self.metrics)
        if count < least:
            raise InputError(
                f"{name if least > 2 else 'a score'} needs at least {least} images on each side, got {count}"
            )
