"""Low-pass filters under a Kaiser window, as in StyleGAN3 (Karras et al., 2021, appendix C)."""

import numpy as np


def lowpass(taps: int, cutoff: float, half_width: float, rate: float, radial: bool = False) -> np.ndarray:
    """A filter that sums to 1: a 1-D sinc, or with `radial` a 2-D jinc, which treats every direction alike."""
    positions = (np.arange(taps) - (taps - 1) / 2) / rate
    window = np.kaiser(taps, _kaiser_beta(taps, 4 * half_width / rate))
    if radial:
        response = _jinc(2 * np.pi * cutoff * np.hypot(positions[:, None], positions)) * window[:, None] * window
    else:
        response = np.sinc(2 * cutoff * positions) * window
    return response / response.sum()


def _kaiser_beta(taps: int, transition: float) -> float:
    """Kaiser's rules of thumb, for a transition band given as a share of the Nyquist frequency."""
    decibels = 2.285 * (taps - 1) * np.pi * transition + 7.95
    if decibels > 50:
        return 0.1102 * (decibels - 8.7)
    excess = max(decibels - 21, 0)
    return 0.5842 * excess**0.4 + 0.07886 * excess


def _jinc(x: np.ndarray) -> np.ndarray:
    """J1(x) / x, by Poisson's integral, for which the midpoint rule is exact to rounding."""
    angles = (np.arange(128) + 0.5) * np.pi / 128
    return np.mean(np.cos(x[..., None] * np.cos(angles)) * np.sin(angles) ** 2, axis=-1)
