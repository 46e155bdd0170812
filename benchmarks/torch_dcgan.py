"""The PyTorch baseline: DCGAN in its common form, with the usual alternating update."""

import itertools
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

LATENT_DIM = 100


def widths_of(size: int, width: int) -> list[int]:
    return [width * min(2**level, 8) for level in range(size.bit_length() - 3)]


def build_generator(size: int, channels: int, width: int) -> nn.Sequential:
    widths = widths_of(size, width)[::-1]
    layers: list[nn.Module] = [nn.ConvTranspose2d(LATENT_DIM, widths[0], 4, bias=False)]
    for before, after in itertools.pairwise([*widths, channels]):
        layers += [
            nn.BatchNorm2d(before),
            nn.ReLU(inplace=True),
            nn.ConvTranspose2d(before, after, 4, 2, 1, bias=False),
        ]
    return nn.Sequential(*layers, nn.Tanh())


def build_discriminator(size: int, channels: int, width: int) -> nn.Sequential:
    layers: list[nn.Module] = [nn.Conv2d(channels, width, 4, 2, 1, bias=False), nn.LeakyReLU(0.2, inplace=True)]
    widths = widths_of(size, width)
    for before, after in itertools.pairwise(widths):
        layers += [
            nn.Conv2d(before, after, 4, 2, 1, bias=False),
            nn.BatchNorm2d(after),
            nn.LeakyReLU(0.2, inplace=True),
        ]
    return nn.Sequential(*layers, nn.Conv2d(widths[-1], 1, 4, bias=False), nn.Flatten())


def initialise(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d | nn.ConvTranspose2d):
        nn.init.normal_(module.weight, 0.0, 0.02)
    elif isinstance(module, nn.BatchNorm2d):
        nn.init.normal_(module.weight, 1.0, 0.02)


class TorchDCGAN:
    """`tuned` adds channels-last memory and fused Adam, and skips the discriminator's unused gradients."""

    def __init__(
        self,
        size: int,
        channels: int,
        width: int = 64,
        tuned: bool = False,
        bfloat16: bool = False,
        device: str = "cpu",
    ) -> None:
        self.tuned, self.bfloat16, self.device = tuned, bfloat16, device
        torch.backends.cudnn.benchmark = True
        self.layout = torch.channels_last if tuned else torch.contiguous_format
        self.generator = build_generator(size, channels, width).apply(initialise).to(device, memory_format=self.layout)
        self.discriminator = (
            build_discriminator(size, channels, width).apply(initialise).to(device, memory_format=self.layout)
        )
        self.g_optimizer, self.d_optimizer = (
            torch.optim.Adam(network.parameters(), 2e-4, (0.5, 0.999), fused=tuned or None)
            for network in (self.generator, self.discriminator)
        )

    def loss(self, images: torch.Tensor, target: float) -> torch.Tensor:
        with torch.autocast(self.device, torch.bfloat16, enabled=self.bfloat16):
            logits = self.discriminator(images).float()
        return nn.functional.binary_cross_entropy_with_logits(logits, torch.full_like(logits, target))

    def step(self, real: torch.Tensor) -> None:
        with torch.autocast(self.device, torch.bfloat16, enabled=self.bfloat16):
            fake = self.generator(torch.randn(len(real), LATENT_DIM, 1, 1, device=self.device))
        self.d_optimizer.zero_grad()
        self.loss(real.to(self.device, memory_format=self.layout), 1.0).backward()
        self.loss(fake.detach(), 0.0).backward()
        self.d_optimizer.step()
        self.g_optimizer.zero_grad()
        self.loss(fake, 1.0).backward(inputs=list(self.generator.parameters()) if self.tuned else None)
        self.g_optimizer.step()

    def train(self, images: np.ndarray, seconds: float, clock: Callable[[], float], batch_size: int = 64) -> int:
        """Trains on NHWC images in [-1, 1] for `seconds`, and returns the number of images seen."""
        data = torch.from_numpy(images).permute(0, 3, 1, 2).contiguous()
        start, seen = clock(), 0
        while True:
            for batch in torch.randperm(len(data))[: len(data) // batch_size * batch_size].split(batch_size):
                if clock() - start >= seconds:
                    return seen
                self.step(data[batch])
                seen += batch_size

    @torch.no_grad()
    def generate(self, count: int, batch_statistics: bool) -> np.ndarray:
        self.generator.train(batch_statistics)
        batches = [self.generator(z) for z in torch.randn(count, LATENT_DIM, 1, 1).split(250)]
        return torch.cat(batches).permute(0, 2, 3, 1).numpy()
