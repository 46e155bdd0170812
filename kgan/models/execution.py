import dataclasses

from kgan.errors import InputError


@dataclasses.dataclass(frozen=True)
class Execution:
    """How steps are fitted to the hardware. A model's `execution` may be replaced between fits.

    Args:
        accumulation: The parts that each device's share of a batch goes through in, one after another.
        steps_per_execution: The steps that are run at once, with no return to Python.
    """

    accumulation: int = 1
    steps_per_execution: int = 1

    def __post_init__(self) -> None:
        for name, value in dataclasses.asdict(self).items():
            if type(value) is not int or value < 1:
                raise InputError(f"{name} must be a whole number from 1, got {value!r}")

    def require_even_shares(self, batch_size: int, replicas: int) -> None:
        if batch_size % (replicas * self.accumulation):
            counts = {"replicas": replicas, "parts": self.accumulation}
            shares = [f"{count} {name}" for name, count in counts.items() if count > 1]
            raise InputError(
                f"a batch of {batch_size} can't be shared evenly among {' times '.join(shares)}: "
                "change the batch size, the accumulation or the number of devices"
            )
