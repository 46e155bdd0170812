"""Text to image (Reed et al., 2016): Fashion-MNIST tinted in named colours, captioned, and a real sentence encoder.

python recipes/text_to_image.py runs/text

One colour of each garment is held out of training. Those ten are drawn into held_out.png, a row each, and judged.
"""

import itertools
import sys
from pathlib import Path

import keras
import numpy as np

import kgan

ENCODER = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2 in ONNX form
COLOURS = {
    "red": (1, 0.1, 0.1),
    "green": (0.1, 1, 0.1),
    "blue": (0.15, 0.3, 1),
    "yellow": (1, 1, 0.1),
    "purple": (0.7, 0.1, 1),
    "white": (1, 1, 1),
}
TINTS = np.array(list(COLOURS.values()), "float32")
PHRASES = ("a {} {}", "a photo of a {} {}", "{} {}")


def encode(captions: list[str]) -> np.ndarray:
    """Unit-length sentence embeddings. The encoder is downloaded on first use."""
    import huggingface_hub
    import onnxruntime
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(huggingface_hub.hf_hub_download(ENCODER, "tokenizer.json")).compile()
    tokens = tokenizer.encode_batch(captions, padding=tokenizers.Padding())
    ids, mask = np.array([t.ids for t in tokens]), np.array([t.attention_mask for t in tokens])
    session = onnxruntime.InferenceSession(huggingface_hub.hf_hub_download(ENCODER, "onnx/model.onnx"))
    words = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
    sentences = (words * mask[..., None]).sum(axis=1)
    return (sentences / np.linalg.norm(sentences, axis=1, keepdims=True)).astype("float32")


def build_for(image_shape: tuple[int, ...], embeddings: np.ndarray, size: int = 16) -> kgan.models.GAN:
    """Both networks see a caption's `size` principal components: too few to learn each caption by heart from."""
    _, spreads, directions = np.linalg.svd(embeddings - embeddings.mean(axis=0), full_matrices=False)
    kernel = directions[:size].T / spreads[:size] * np.sqrt(len(embeddings) / size)

    def on_embeddings(network: keras.Model) -> keras.Model:
        x, embedding = keras.Input(network.inputs[0].shape[1:]), keras.Input(embeddings.shape[1:])
        components = keras.layers.Dense(size, trainable=False)
        model = keras.Model([x, embedding], network([x, components(embedding)]))
        components.set_weights([kernel, -embeddings.mean(axis=0) @ kernel])
        return model

    gan = kgan.models.GAN(
        on_embeddings(kgan.networks.dcgan_generator(image_shape, size, latent_dim=64, width=32)),
        on_embeddings(kgan.networks.dcgan_discriminator(image_shape, size, width=16, hidden=128)),
    )
    gan.compile(keras.optimizers.Adam(2e-3, 0.0, 0.99), keras.optimizers.Adam(2e-3, 0.0, 0.99), mismatch=0.5)
    return gan


def main(out: Path, epochs: int = 6) -> None:
    data, rng = kgan.data.load(kgan.data.DEMO), np.random.default_rng(0)
    keras.utils.set_random_seed(0)
    captions = [p.format(c, g) for g, c, p in itertools.product(data.class_names, COLOURS, PHRASES)]
    table = encode(captions).reshape(data.num_classes, len(COLOURS), len(PHRASES), -1)
    held_out = np.arange(data.num_classes) % len(COLOURS)  # each garment's unseen colour

    rows = np.repeat(np.arange(len(data)), len(COLOURS) - 1)
    garments = data.require_labels()[rows]
    colours = (held_out[garments] + np.resize(np.arange(1, len(COLOURS)), len(rows))) % len(COLOURS)
    images = (data[rows] + 1) * TINTS[colours, None, None] - 1
    embeddings = table[garments, colours, rng.integers(len(PHRASES), size=len(rows))]
    gan = build_for(images.shape[1:], embeddings)
    gan.fit(images, embeddings, batch_size=32, epochs=epochs, verbose=2)
    gan.save(out / "model.keras")

    unseen = table[np.arange(data.num_classes), held_out, 0]
    kgan.data.save_image(kgan.callbacks.sample_grid(gan, unseen), out / "held_out.png")
    classifier = kgan.metrics.Classifier(data)
    for garment, name in enumerate(data.class_names):
        light = gan.generate(200, seed=0, labels=unseen[garment]) + 1
        tint = light.mean(axis=(1, 2)) / light.max(axis=3).mean(axis=(1, 2))[:, None]
        colour = np.linalg.norm(tint[:, None] - TINTS, axis=2).argmin(axis=1) == held_out[garment]
        shape = classifier.classify(light.max(axis=3, keepdims=True) - 1) == garment
        print(f"a {list(COLOURS)[held_out[garment]]} {name}: garment {shape.mean():.0%}, colour {colour.mean():.0%}")
    print(f"The judge of garments is {classifier.accuracy:.0%} accurate on real images.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/text"))
