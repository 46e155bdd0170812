"""What TensorFlow has to compute on."""

import functools
from pathlib import Path

import tensorflow as tf


@functools.cache
def cpu_has(feature: str) -> bool:
    """Whether Linux lists this feature of the processor. Elsewhere it is taken to be missing."""
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and feature in cpuinfo.read_text()


def has_accelerator() -> bool:
    return any(device.device_type != "CPU" for device in tf.config.get_visible_devices())
