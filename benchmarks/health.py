"""Whether the health warnings stay silent on healthy runs, and sound on two that are made to fail.

python -m benchmarks.health

Each trains on the bundled images at 16 pixels, on one core, with the gallery's options or smaller ones.
"""

import argparse
from typing import Any

import kgan  # isort: skip
import keras

from benchmarks import gallery
from benchmarks.cores import one_core_each

STYLE = {"width": 16, "latent_dim": 32}
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "stuck_discriminator": ("fast", {"d_learning_rate": 1e-7}),
    "stuck_generator": ("fast", {"learning_rate": 1e-7, "d_learning_rate": 2e-3}),
    **{name: (name, options) for name, options in gallery.OPTIONS.items()},
    "progan": ("progan", STYLE | {"stage_kimg": 4}),
    "stylegan2": ("stylegan2", STYLE | {"mapping_depth": 2}),
}
BATCH_SIZE = 16
EPOCH = 100  # generator updates


def watch(case: str, updates: int) -> str:
    name, options = CASES[case]
    preset, data, health = kgan.presets.get(name), kgan.data.load(kgan.data.DEMO, 16), kgan.callbacks.Health()
    keras.utils.set_random_seed(0)
    gan = preset.build(data.shape, data.num_classes if getattr(preset, "CONDITIONAL", False) else 0, **options)
    length = {"epochs": updates // EPOCH, "steps_per_epoch": EPOCH * gan.d_steps.steps}
    history = gan.fit(data, batch_size=BATCH_SIZE, callbacks=[health], verbose=0, **length).history
    diversity, accuracy = (history[key][health.warm_up // EPOCH - 1 :] for key in ("diversity", "d_accuracy"))
    ranges = (
        f"diversity {min(diversity):.2f} to {max(diversity):.2f}, accuracy {min(accuracy):.3f} to {max(accuracy):.3f}"
    )
    return f"{case:<20} {ranges}; warnings: {', '.join(sorted(health.warned)) or 'none'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--updates", type=int, default=1000)
    flags = parser.parse_args()
    for line in one_core_each(watch, [(case, flags.updates) for case in flags.cases]):
        print(line, flush=True)


if __name__ == "__main__":
    main()
