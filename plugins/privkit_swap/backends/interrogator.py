"""clip-interrogator on ViT-H-14, whose embeddings of photos IP-Adapter takes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from privkit import Pixels
from privkit_swap.backends.loading import quietly, reading
from privkit_swap.backends.residency import move_in
from privkit_swap.roles import Vectors

with quietly():
    import clip_interrogator
    import open_clip

_ARCHITECTURE = "ViT-H-14"
_BATCH = 32


class _Bare(clip_interrogator.Interrogator):  # type: ignore[misc]
    """Without its stock phrases, which name real people and take hours to embed on a CPU."""

    def load_clip_model(self) -> None:
        self.clip_model = self.config.clip_model
        self.clip_preprocess = self.config.clip_preprocess
        self.tokenize = open_clip.get_tokenizer(_ARCHITECTURE)


class ClipInterrogator:
    def __init__(self, folder: Path, device: torch.device) -> None:
        config = clip_interrogator.Config(
            clip_model_name=f"{_ARCHITECTURE}/laion2b_s32b_b79k",
            caption_model_name=None,
            # By default it downloads tables of phrases into ./cache.
            cache_path=None,
            download_cache=False,
            chunk_size=_BATCH,
            device=str(device),
            quiet=True,
        )
        with reading(folder, f"OpenCLIP's {_ARCHITECTURE}"):
            model, _, config.clip_preprocess = open_clip.create_model_and_transforms(
                f"local-dir:{folder}"
            )
        config.clip_model = self._model = model.eval()
        self._device = device
        self._interrogator = _Bare(config)

    @torch.no_grad()
    def embed_photo(self, pixels: Pixels) -> Vectors:
        """Not `image_to_features`, which normalises: IP-Adapter needs the vector's own length."""
        move_in(self._model, self._device)
        image = self._interrogator.clip_preprocess(Image.fromarray(pixels))[None]
        return np.asarray(self._model.encode_image(image.to(self._device))[0].cpu(), np.float32)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        move_in(self._model, self._device)
        with quietly():
            table = clip_interrogator.LabelTable(list(texts), None, self._interrogator)
        return np.asarray(table.embeds, np.float32)
