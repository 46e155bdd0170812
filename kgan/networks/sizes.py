"""Which image sizes a network that doubles its way up can reach."""

from collections.abc import Sequence

from kgan.errors import InputError

LARGEST_SIDE = 4096


def doublings(image_shape: Sequence[int]) -> tuple[int, int, int]:
    """How often the first feature map is doubled, and its height and width. Its shorter side is from 4 to 7."""
    if len(image_shape) != 3 or min(image_shape) < 1:
        raise InputError(f"this network makes images (height, width, channels), got shape {tuple(image_shape)}")
    height, width, _ = image_shape
    if min(height, width) < 8 or max(height, width) > LARGEST_SIDE:
        raise InputError(f"size {height}x{width} is out of range: each side must be from 8 to {LARGEST_SIDE}")
    count = min(height, width).bit_length() - 3
    unit = 2**count
    if height % unit or width % unit:
        below = f"{height // unit * unit}x{width // unit * unit}"
        above = [-(-side // unit) * unit for side in (height, width)]
        if min(above) == 8 * unit:  # that is one more doubling, which the longer side must allow too
            above = [-(-side // (2 * unit)) * 2 * unit for side in above]
        nearest = f"{below} and {above[0]}x{above[1]}"
        raise InputError(f"size {height}x{width} can't be reached by doubling: the nearest sizes are {nearest}")
    return count, height // unit, width // unit
