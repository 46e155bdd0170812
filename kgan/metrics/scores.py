"""Results that carry their protocol, and are named by it."""

import dataclasses
from typing import Any

import numpy as np

CANONICAL_COUNT = 50_000


@dataclasses.dataclass(frozen=True)
class Scores:
    """Each score, as `scores.fid` or `scores["fid"]`. They compare only with scores that have the same protocol.

    Attributes:
        values: The scores by key.
        protocol: The extractor, its weights, the resize, the sample counts and whatever else changes a value.
        curve: Sajjadi's precision and recall curve, if it was asked for.
        neighbours: With the memorisation check, a picture of the most suspect samples beside their nearest real images.
    """

    values: dict[str, float]
    protocol: dict[str, Any]
    curve: Any = dataclasses.field(default=None, repr=False, compare=False)
    neighbours: np.ndarray | None = dataclasses.field(default=None, repr=False, compare=False)

    def __getitem__(self, key: str) -> float:
        return self.values[key]

    def __getattr__(self, key: str) -> float:
        if key not in vars(self).get("values", ()):
            raise AttributeError(f"there is no score {key!r}: ask for it among the metrics")
        return self.values[key]

    def to_dict(self) -> dict[str, Any]:
        """For JSON: a key for each score, and "protocol"."""
        curve = {} if self.curve is None else {k: v[::10].round(4).tolist() for k, v in self.curve._asdict().items()}
        return self.values | ({"prd_curve": curve} if curve else {}) | {"protocol": self.protocol}

    def name_of(self, score: str) -> str:
        """Plain "FID" is the 2015 Inception, the standard resize and 50,000 samples. All else says how it differs."""
        protocol = self.protocol
        words = ["clean"] if protocol["resize"] == "clean" else []
        words += [] if protocol["features"] == "inception" else [protocol["features"]]
        words += [] if protocol["published_weights"] else ["other-weights"]
        count = protocol["fake_count"]
        few = count < CANONICAL_COUNT or protocol["real_count"] < min(protocol["data_count"], CANONICAL_COUNT)
        if few and protocol["features"] == "inception":
            score += f"@{count}" if count == protocol["real_count"] else f"@{count}/{protocol['real_count']}"
        return " ".join([*words, score])

    def rows(self) -> list[tuple[str, str]]:
        """(name, value) for people."""
        v, p = self.values, self.protocol
        rows = []
        if "fid" in v:
            rows.append((self.name_of("FID"), f"{v['fid']:.2f}"))
        if "kid" in v:
            spread = f" +- {v['kid_std']:.5f}" if round(v["kid_std"], 5) else ""  # none if each subset is the whole set
            rows.append((self.name_of("KID"), f"{v['kid']:.5f}{spread}"))
        if "inception_score" in v:
            rows.append((self.name_of("IS"), f"{v['inception_score']:.2f} +- {v['inception_score_std']:.2f}"))
        for key in ("precision", "recall", "density", "coverage"):
            if key in v:
                features = p["precision_recall"]["features"] if key in ("precision", "recall") else p["features"]
                rows.append((f"{features} {key}", f"{v[key]:.3f}"))
        if "prd_precision" in v:
            rows.append((f"{p['features']} PRD", f"precision {v['prd_precision']:.3f}, recall {v['prd_recall']:.3f}"))
        if "copied" in v:
            shares = f"{v['copied']:.1%} are unusually close to a training image, against {v['copied_expected']:.1%}"
            rows.append(("memorisation", f"{'COPYING' if v['memorised'] else 'not found'}: {shares} of held-out ones"))
        if "path_length" in v:
            name = f"{p['path_length']['distance']} path length in {p['path_length']['space']}"
            rows.append((name, f"{v['path_length']:.1f}"))
        for key, name in (("eq_t", "EQ-T"), ("eq_t_fractional", "EQ-T, fractional"), ("eq_r", "EQ-R")):
            if key in v:
                rows.append((name, f"{v[key]:.2f} dB"))
        if "label_agreement" in v:
            rows.append(("label agreement", f"{v['label_agreement']:.0%} show the class asked for"))
        return rows

    def describe_protocol(self) -> str:
        p = self.protocol
        accuracy = f", {p['classifier_accuracy']:.0%} accurate" if "classifier_accuracy" in p else ""
        return (
            f"{p['fake_count']:,} generated against {p['real_count']:,} real, at {'x'.join(map(str, p['shape']))}; "
            f"{p['features']} ({p['weights']}{accuracy}); resize: {p['resize']}"
        )

    def __str__(self) -> str:
        width = max(len(name) for name, _ in self.rows())
        return "\n".join([*(f"{name:<{width}}  {value}" for name, value in self.rows()), self.describe_protocol()])
