"""The paper's body generator: inpaint, pose and edge ControlNets on Realistic Vision (3.4)."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch

from privkit import Model, Pixels, PrivkitError, Setup
from privkit_swap.backends.diffusion import Diffusion
from privkit_swap.backends.ip_adapter import ImagePrompts
from privkit_swap.backends.loading import quietly, reading, wrong_weights
from privkit_swap.backends.safety import SafetyChecker
from privkit_swap.models import SAFETY_CHECKER
from privkit_swap.roles import NewBody, Order

# The fixed words come first, since CLIP drops whatever follows its 77th token.
PROMPT = "photo of a fully clothed adult, {}"
_NEGATIVE_PROMPT = (
    "nude, naked, topless, underwear, child, teenager, cartoon, painting, render, mannequin, "
    "deformed, extra limbs, blurry, text"
)
# Steps and guidance. At a guidance of 1, the negative prompt would go unread.
_LCM_DEFAULTS = (6, 1.5)
_LCM_GRID = 50
_PAPER_DEFAULTS = (60, 7.5)


class MultiControlNet:
    def __init__(self, setup: Setup, controls: Sequence[Model], lcm_lora: Path | None) -> None:
        self._checker = SafetyChecker(setup.folders[SAFETY_CHECKER.name] / "safety_checker")
        self._diffusion = Diffusion(setup, controls, _precision(setup))
        self._image_prompts = ImagePrompts(self._diffusion.pipeline)
        self._steps, self._guidance = _LCM_DEFAULTS if lcm_lora else _PAPER_DEFAULTS
        self.side = self._diffusion.side
        if lcm_lora:
            _add_lcm(self._diffusion.pipeline, lcm_lora)

    @torch.no_grad()
    def generate(self, order: Order, progress: Callable[[float], None]) -> Pixels:
        guidance = order.guidance or self._guidance
        steps, scheduler = order.steps or self._steps, self._diffusion.pipeline.scheduler
        if isinstance(scheduler, diffusers.LCMScheduler):
            # It picks its steps from a grid, which has to hold at least as many.
            scheduler.register_to_config(original_inference_steps=max(steps, _LCM_GRID))
        try:
            # The prompts are encoded before `paint` would do this.
            self._diffusion.move_in()
            levels = self._diffusion.paint(
                order.scene,
                order.hole,
                order.pose,
                order.edges,
                steps=steps,
                seed=order.seed,
                start=order.start,
                progress=progress,
                guidance_scale=guidance,
                controlnet_conditioning_scale=[
                    order.inpaint_scale,
                    order.pose_scale,
                    order.edge_scale,
                ],
                **self._text_prompts(order.bodies),
                **self._image_prompts.settings(order, is_guided=guidance > 1),
            )
        except torch.OutOfMemoryError as error:
            raise PrivkitError(
                "The GPU ran out of memory for the swap. Free some, or try --device cpu."
            ) from error
        painted = np.asarray(levels.round().clip(0, 255), np.uint8)
        if self._checker.objects_to(painted):
            raise PrivkitError(
                "Stable Diffusion's safety checker flagged a generated body, so there is no "
                "output. Run it again, with another --seed if you gave one, or use "
                "'privkit body redact'."
            )
        return painted

    def _text_prompts(self, bodies: Sequence[NewBody]) -> dict[str, torch.Tensor]:
        """Each body has 77 tokens of its own, and the model attends to all of them."""
        texts = [PROMPT.format(body.description) for body in bodies]
        with quietly():
            wanted, unwanted = self._diffusion.pipeline.encode_prompt(
                texts,
                self._diffusion.device,
                num_images_per_prompt=1,
                do_classifier_free_guidance=True,
                negative_prompt=[_NEGATIVE_PROMPT] * len(texts),
            )
        return {
            "prompt_embeds": wanted.flatten(0, 1)[None],
            "negative_prompt_embeds": unwanted.flatten(0, 1)[None],
        }


def _precision(setup: Setup) -> torch.dtype:
    """In float32 the weights alone overfill 8 GB. No gradient is taken, so float16 will do."""
    return setup.fast_dtype if setup.device.type == "cpu" else torch.float16


def _add_lcm(pipeline: Any, weights: Path) -> None:
    expected = "the LCM-LoRA for Stable Diffusion 1.5"
    with reading(weights, expected):
        pipeline.load_lora_weights(
            str(weights.parent),
            weight_name=weights.name,
            local_files_only=True,
            use_safetensors=True,
        )
        # diffusers only warns of that, and so few steps would then paint mush.
        if not pipeline.get_list_adapters().get("unet"):
            raise wrong_weights(weights, expected, "none of its weights is for the U-Net")
        pipeline.scheduler = diffusers.LCMScheduler.from_config(pipeline.scheduler.config)
