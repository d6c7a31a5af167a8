"""IP-Adapter with stored embeddings, so that neither its encoder nor any picture is needed."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import torch

from privkit_swap.backends.loading import reading, wrong_weights
from privkit_swap.roles import GuideAdapter, Order

_EXPECTED = "the plain IP-Adapter for Stable Diffusion 1.5"
_PROJECTION = "image_proj.proj.weight"


def read_adapter(weights: Path) -> GuideAdapter:
    with reading(weights, _EXPECTED), safetensors.safe_open(weights, "pt") as file:
        names = file.keys()
        # The "plus" adapters take patches, and have no such projection.
        if _PROJECTION not in names:
            raise wrong_weights(weights, _EXPECTED, f"it has no '{_PROJECTION}'")
        return GuideAdapter(weights, file.get_slice(_PROJECTION).get_shape()[1])


class ImagePrompts:
    """Adds an adapter to a pipeline when an order first brings one."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self._loaded: GuideAdapter | None = None

    def settings(self, order: Order, *, is_guided: bool) -> dict[str, object]:
        """The pipeline's arguments for this order."""
        if order.adapter and order.adapter != self._loaded:
            self._load(order.adapter)
        if not self._loaded:
            return {}
        # Once loaded, it needs embeddings on every call. At a scale of 0 they change nothing.
        self._pipeline.set_ip_adapter_scale(order.adapter_scale if order.adapter else 0.0)
        blank = np.zeros(self._loaded.width, np.float32)
        rows = [blank if body.embedding is None else body.embedding for body in order.bodies]
        embeddings = torch.tensor(np.stack(rows), dtype=self._pipeline.unet.dtype)[None]
        if is_guided:
            embeddings = torch.cat([torch.zeros_like(embeddings), embeddings])
        settings: dict[str, object] = {"ip_adapter_image_embeds": [embeddings]}
        if len(order.bodies) > 1:
            places = torch.tensor(np.stack([body.place for body in order.bodies])).float()
            settings["cross_attention_kwargs"] = {"ip_adapter_masks": [places[None]]}
        return settings

    def _load(self, adapter: GuideAdapter) -> None:
        weights, pipeline = adapter.weights, self._pipeline
        self._loaded = None
        try:
            with reading(weights, _EXPECTED):
                pipeline.load_ip_adapter(
                    str(weights.parents[1]),
                    subfolder=weights.parent.name,
                    weight_name=weights.name,
                    image_encoder_folder=None,
                    local_files_only=True,
                )
        except Exception:
            # The pipeline outlives this job, and half an adapter would break every later one.
            pipeline.unload_ip_adapter()
            raise
        self._loaded = adapter
