"""Makes fashion.keras from a run on Fashion-MNIST: the averaged generator, and no optimizers.

python saved_models/slim.py runs/fashion saved_models/fashion.keras
"""

import sys

import kgan

run = kgan.load(sys.argv[1])
with run.averaged():
    weights = [weight.numpy() for weight in run.generator.weights]
run.generator.set_weights(weights)
names = kgan.data.load(kgan.data.DEMO).class_names  # the IDX files have only numbers
slim = kgan.models.GAN(run.generator, run.discriminator, num_classes=10, average=False, class_names=names, seed=0)
slim.save(sys.argv[2])
