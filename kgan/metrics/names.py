"""What the scores are asked for by."""

from collections.abc import Sequence

from kgan.errors import InputError

OF_FEATURES = ("fid", "kid", "inception_score", "precision_recall", "density_coverage", "prd", "memorisation")
OF_MODELS = ("path_length", "equivariance")
ALIASES = {
    "is": "inception_score",
    "pr": "precision_recall",
    "precision": "precision_recall",
    "recall": "precision_recall",
    "density": "density_coverage",
    "coverage": "density_coverage",
    "memorization": "memorisation",
    "ppl": "path_length",
    "eq_t": "equivariance",
    "eq_r": "equivariance",
}


def parse(metrics: str | Sequence[str] | None) -> tuple[set[str], set[str]]:
    """The scores asked for by name, and those wanted only if the extractor can give them."""
    if metrics is None:
        return {"fid", "kid"}, {"inception_score"}
    words = [
        word.strip().lower().replace("-", "_") for word in (metrics.split(",") if isinstance(metrics, str) else metrics)
    ]
    names = {ALIASES.get(word, word) for word in words}
    if not names or (unknown := names - {"all", *OF_FEATURES, *OF_MODELS}):
        asked = min(unknown) if names else ""
        raise InputError(f"unknown metric {asked!r}: choose from {', '.join(OF_FEATURES + OF_MODELS)}, or all")
    if "all" in names:
        return names - {"all"} | set(OF_FEATURES) - {"inception_score"}, {"inception_score"}
    return names, set()
