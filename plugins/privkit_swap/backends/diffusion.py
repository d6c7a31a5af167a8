"""ControlNet inpainting on Realistic Vision, for the inpainter and the body generator."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import diffusers
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from privkit import Model, ModelError, Pixels, Setup, load_pretrained
from privkit_swap.backends.loading import quietly, reading, wrong_weights
from privkit_swap.backends.residency import move_in
from privkit_swap.models import REALISTIC_VISION, VAE
from privkit_swap.roles import Area

# The share of the steps that are taken from a given start. It keeps little but the shapes.
_REDRAWN = 0.85
_HOLE_IN_CONTROL = -1.0


class Diffusion:
    """The first of its controls is the inpainting one."""

    def __init__(self, setup: Setup, controls: Sequence[Model], dtype: torch.dtype) -> None:
        self.device = setup.device
        self.pipeline = _load_pipeline(setup, controls, dtype)
        self.pipeline.set_progress_bar_config(disable=True)
        self.cell = int(self.pipeline.vae_scale_factor)
        self.side = int(self.pipeline.unet.config.sample_size) * self.cell

    def move_in(self) -> None:
        move_in(self.pipeline, self.device)

    def paint(
        self,
        image: Pixels,
        hole: Area,
        *more_controls: Pixels,
        steps: int,
        seed: int,
        progress: Callable[[float], None],
        start: Pixels | None = None,
        **settings: object,
    ) -> NDArray[np.float32]:
        """The whole picture anew, in levels from 0 to 255. Its sides are multiples of `cell`."""
        repainted = self._whole_cells(hole)
        control = torch.tensor(image).permute(2, 0, 1)[None] / 255
        control[..., torch.tensor(repainted)] = _HOLE_IN_CONTROL
        controls = [control, *map(Image.fromarray, more_controls)]

        def on_step(pipeline: Any, step: int, timestep: Any, state: Any) -> Any:
            progress((step + 1) / steps)
            return state

        self.move_in()
        (painted,) = self.pipeline(
            image=Image.fromarray(without_black(image, repainted) if start is None else start),
            strength=1 if start is None else max(_REDRAWN, 1 / steps),
            mask_image=Image.fromarray(repainted).convert("L"),
            control_image=controls if more_controls else control,
            height=hole.shape[0],
            width=hole.shape[1],
            num_inference_steps=steps,
            generator=torch.Generator().manual_seed(seed),
            output_type="np",
            callback_on_step_end=on_step,
            **settings,
        ).images
        if not np.isfinite(painted).all():
            raise ModelError("ControlNet's numbers overflowed. Try --device cpu.")
        return np.asarray(painted * 255, np.float32)

    def _whole_cells(self, hole: Area) -> Area:
        """The pipeline samples the mask once for each latent, and would leave a blank rim."""
        cell = self.cell
        cells = hole.reshape(len(hole) // cell, cell, -1, cell).any(axis=(1, 3))
        return np.asarray(cells.repeat(cell, 0).repeat(cell, 1))


def without_black(image: Pixels, hole: Area) -> Pixels:
    """The VAE encodes the hole too, and black would darken the latents around it."""
    return np.asarray(cv2.inpaint(image, hole.view(np.uint8), 3, cv2.INPAINT_TELEA))


def _load_pipeline(setup: Setup, controls: Sequence[Model], dtype: torch.dtype) -> Any:
    def load(architecture: Any, folder: Path, **settings: object) -> Any:
        with reading(folder, f"a whole {architecture.__name__}"):
            return load_pretrained(architecture, folder, dtype=dtype, **settings)

    def require(folder: Path, what: str, own: int, wanted: int) -> None:
        if own != wanted:
            cause = f"{what} is {own}, not {wanted}"
            raise wrong_weights(folder, f"a model that fits {base / 'unet'}", cause)

    base, vae_folder = setup.folders[REALISTIC_VISION.name], setup.folders[VAE.name]
    unet = load(diffusers.UNet2DConditionModel, base / "unet")
    vae = load(diffusers.AutoencoderKL, vae_folder)
    text_encoder = load(transformers.CLIPTextModel, base / "text_encoder")
    text_width = unet.config.cross_attention_dim
    require(vae_folder, "the latents' depth", vae.config.latent_channels, unet.config.out_channels)
    require(base / "text_encoder", "the text's width", text_encoder.config.hidden_size, text_width)
    nets = []
    for folder in (setup.folders[control.name] for control in controls):
        nets.append(load(diffusers.ControlNetModel, folder, variant="fp16"))
        require(folder, "the text's width", nets[-1].config.cross_attention_dim, text_width)
    with reading(base / "tokenizer", "CLIP's tokenizer"):
        tokenizer = transformers.CLIPTokenizer.from_pretrained(base / "tokenizer")
    with reading(base / "scheduler", "a scheduler"):
        # The stored scheduler may be DEIS, whose values for these two DPM refuses.
        scheduler = diffusers.DPMSolverMultistepScheduler.from_pretrained(
            base / "scheduler", algorithm_type="dpmsolver++", solver_type="midpoint"
        )
    with quietly():
        return diffusers.StableDiffusionControlNetInpaintPipeline(
            vae=vae,
            text_encoder=text_encoder,
            tokenizer=tokenizer,
            unet=unet,
            controlnet=nets if len(nets) > 1 else nets[0],
            scheduler=scheduler,
            # In here it would blacken a picture. The generator runs it apart.
            safety_checker=None,
            feature_extractor=None,
            requires_safety_checker=False,
        )
