import numpy as np


def psnr(found: np.ndarray, expected: np.ndarray, axis: tuple[int, ...] | None = None, span: float = 2.0) -> np.ndarray:
    """Peak signal to noise in dB, over `axis`, for values whose range is `span` wide. Equal arrays score infinity."""
    with np.errstate(divide="ignore"):
        return 10 * np.log10(span**2 / np.mean(np.square(found - expected), axis=axis, dtype="float64"))
