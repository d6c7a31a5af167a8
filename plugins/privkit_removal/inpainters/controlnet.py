"""The paper's inpainter: ControlNet 1.1 on Realistic Vision (sections 3.2 and 4)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import diffusers
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from privkit import ModelError, Pixels, Setup

STEPS = 60
# The paper gives no prompt.
_PROMPT = "photo of an empty place, background"
_NEGATIVE_PROMPT = "person, people, man, woman, child, face, body, mannequin, silhouette, text"
_HOLE_IN_CONTROL = -1.0


class ControlNet:
    def __init__(self, base: Path, vae: Path, control: Path, setup: Setup) -> None:
        dtype = setup.fast_dtype
        with _quietly():
            self._pipeline = diffusers.StableDiffusionControlNetInpaintPipeline(
                vae=_load(diffusers.AutoencoderKL, vae, dtype),
                text_encoder=_load(transformers.CLIPTextModel, base / "text_encoder", dtype),
                tokenizer=transformers.CLIPTokenizer.from_pretrained(base / "tokenizer"),
                unet=_load(diffusers.UNet2DConditionModel, base / "unet", dtype),
                controlnet=_load(diffusers.ControlNetModel, control, dtype, variant="fp16"),
                # The stored scheduler may be DEIS, whose values for these two DPM refuses.
                scheduler=diffusers.DPMSolverMultistepScheduler.from_pretrained(
                    base / "scheduler", algorithm_type="dpmsolver++", solver_type="midpoint"
                ),
                # It would blacken a fill. The audit looks for painted people instead.
                safety_checker=None,
                feature_extractor=None,
                requires_safety_checker=False,
            ).to(setup.device)
        self._pipeline.set_progress_bar_config(disable=True)
        self._cell = int(self._pipeline.vae_scale_factor)
        self.side = int(self._pipeline.unet.config.sample_size) * self._cell

    def inpaint(
        self, pixels: Pixels, hole: NDArray[np.bool_], seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        # Far below its own size the model paints mush, so small crops are enlarged.
        scale = self.side / max(hole.shape)
        height, width = (
            self._cell * max(1, round(side * scale / self._cell)) for side in hole.shape
        )
        image = cv2.resize(pixels, (width, height))
        repainted = self._whole_cells(cv2.resize(hole.astype(np.float32), (width, height)) > 0)
        control = torch.tensor(image).permute(2, 0, 1)[None] / 255
        control[..., torch.tensor(repainted)] = _HOLE_IN_CONTROL

        def on_step(pipeline: Any, step: int, timestep: Any, state: Any) -> Any:
            progress((step + 1) / STEPS)
            return state

        (painted,) = self._pipeline(
            _PROMPT,
            negative_prompt=_NEGATIVE_PROMPT,
            image=Image.fromarray(_without_black(image, repainted)),
            mask_image=Image.fromarray(repainted).convert("L"),
            control_image=control,
            controlnet_conditioning_scale=1.0,
            height=height,
            width=width,
            num_inference_steps=STEPS,
            generator=torch.Generator().manual_seed(seed),
            output_type="np",
            callback_on_step_end=on_step,
        ).images
        if not np.isfinite(painted).all():
            raise ModelError("ControlNet's numbers overflowed. Try --device cpu.")
        levels = cv2.resize(painted * 255, hole.shape[::-1], interpolation=cv2.INTER_AREA)
        return np.asarray(levels.round().clip(0, 255), np.uint8)

    def _whole_cells(self, hole: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The pipeline samples the mask once for each latent, and would leave a blank rim."""
        cell = self._cell
        cells = hole.reshape(len(hole) // cell, cell, -1, cell).any(axis=(1, 3))
        return np.asarray(cells.repeat(cell, 0).repeat(cell, 1))


def _without_black(image: Any, hole: NDArray[np.bool_]) -> Pixels:
    """The VAE encodes the hole too, and black would darken the latents around it."""
    return np.asarray(cv2.inpaint(image, hole.view(np.uint8), 3, cv2.INPAINT_TELEA))


def _load(architecture: Any, folder: Path, dtype: torch.dtype, **settings: object) -> Any:
    model, loading = architecture.from_pretrained(
        folder,
        local_files_only=True,
        use_safetensors=True,
        output_loading_info=True,
        dtype=dtype,
        **settings,
    )
    if loading["missing_keys"]:
        raise ModelError(f"{folder} does not hold a whole {architecture.__name__}. Replace it.")
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    logs = (diffusers.utils.logging, transformers.utils.logging)
    before = [(log.get_verbosity(), log.is_progress_bar_enabled()) for log in logs]
    for log in logs:
        log.set_verbosity_error()
        log.disable_progress_bar()
    try:
        yield
    finally:
        for log, (verbosity, had_bars) in zip(logs, before, strict=True):
            log.set_verbosity(verbosity)
            if had_bars:
                log.enable_progress_bar()
