"""Show the presets with their options, and the losses, penalties and augmentations."""

from argparse import ArgumentParser, Namespace


def declare(command: ArgumentParser) -> None:
    """It takes no arguments."""


def run(flags: Namespace) -> None:
    import kgan

    for name, preset in kgan.presets.PRESETS.items():
        options = " ".join(f"{key}={value!r}" for key, value in kgan.runs.options_of(preset).items())
        print(f"{name:<12} {(preset.__doc__ or '').splitlines()[0]}\n{'':<12} {options}\n")
    print(
        "Every preset also takes loss, penalties, augment, jit_compile, and the other arguments of the base `compile`"
    )
    print(f"loss:      {' '.join(kgan.losses.LOSSES)}")
    print(f"penalties: {' '.join(kgan.losses.PENALTIES)}")
    print(f"augment:   {' '.join(kgan.augment.AUGMENTATIONS)}")
    print("For example: --set width=32 loss=hinge augment=ada 'penalties=r1(gamma=1, every=4)'")
