"""SigLIP. It sees one crop for each person, so it stays on the CPU and leaves a GPU free."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy.special import softmax
from torchvision.transforms.functional import to_tensor
from transformers import PreTrainedTokenizerFast, SiglipModel

from privkit import Face, Pixels, load_pretrained
from privkit_swap.backends.loading import reading
from privkit_swap.roles import Vectors

_BATCH = 32
_CHILDREN = [f"a {age} year old {sex}" for age in (2, 7, 12) for sex in ("boy", "girl")]
_ADULTS = [f"a {age} year old {sex}" for age in (25, 45, 70) for sex in ("man", "woman")]


class Siglip:
    def __init__(self, folder: Path) -> None:
        with reading(folder, "a whole SiglipModel"):
            self._model = load_pretrained(SiglipModel, folder, dtype=torch.float32)
            # SigLIP's own tokenizer class would need sentencepiece.
            self._tokenizer = PreTrainedTokenizerFast(
                tokenizer_file=str(folder / "tokenizer.json"), pad_token="</s>"
            )

    def childlike(self, pixels: Pixels, face: Face) -> float:
        # With the shoulders, against which a child's head is large.
        head = pixels[face.box.grown(face.box.height // 2).moved(0, face.box.height // 4).slices]
        scale = self._model.logit_scale.exp().item()
        chances = softmax(scale * self._ages @ _unit(self.embed_photo(head)))
        return min(1, float(chances[: len(_CHILDREN)].sum()))

    @cached_property
    def _ages(self) -> Vectors:
        return _unit(self.embed_texts([f"a photo of {each}." for each in (*_CHILDREN, *_ADULTS)]))

    @torch.no_grad()
    def embed_photo(self, pixels: Pixels) -> Vectors:
        side = self._model.config.vision_config.image_size
        image = to_tensor(Image.fromarray(pixels).resize((side, side))) * 2 - 1
        return np.asarray(self._model.vision_model(image[None]).pooler_output[0], np.float32)

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """As in training: padded to the full length, and with no attention mask."""
        length = self._model.config.text_config.max_position_embeddings
        tokens = self._tokenizer(
            list(texts),
            padding="max_length",
            truncation=True,
            max_length=length,
            return_tensors="pt",
        ).input_ids
        rows = [self._model.text_model(batch).pooler_output for batch in tokens.split(_BATCH)]
        return torch.cat(rows).numpy()


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
