"""This plugin's backends. Listing them must not import torch."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from privkit import AGE_JUDGE, INPAINTER, Backend, Model, ModelError, Setup
from privkit_swap import models, roles

ADAPTED_EMBEDDER = "clip-interrogator"
"""The describer whose embeddings of photos IP-Adapter was trained on."""

_PACKAGES = {
    "openpose": "controlnet_aux",
    "pidinet": "controlnet_aux",
    "multi-controlnet-lcm": "peft",
    "clip-interrogator": "clip_interrogator",
}
_CONTROLS = (models.INPAINT_CONTROL, models.POSE_CONTROL, models.EDGE_CONTROL)
_GENERATOR = (models.REALISTIC_VISION, models.VAE, *_CONTROLS, models.SAFETY_CHECKER)


def require_packages(*backends: str) -> None:
    needed = sorted({_PACKAGES[name] for name in backends if name in _PACKAGES})
    if absent := [name.replace("_", "-") for name in needed if not find_spec(name)]:
        raise ModelError(
            f"Not installed: {', '.join(absent)}. Install privkit with its extra 'paper', "
            "as in pip install '.[paper]'."
        )


def _files(setup: Setup, model: Model) -> list[Path]:
    return [setup.folders[model.name] / file.name for file in model.files]


def _load_inpainter(setup: Setup) -> object:
    from privkit_swap.backends.inpainter import ControlNet

    return ControlNet(setup)


def _load_generator(setup: Setup, *, lcm: bool) -> object:
    from privkit_swap.backends.generator import MultiControlNet

    return MultiControlNet(setup, _CONTROLS, _files(setup, models.LCM_LORA)[0] if lcm else None)


def _load_adapter(setup: Setup) -> object:
    from privkit_swap.backends.ip_adapter import read_adapter

    return read_adapter(*_files(setup, models.IP_ADAPTER))


def _load_openpose(setup: Setup) -> object:
    from privkit_swap.backends.openpose import OpenPose

    body, face = _files(setup, models.OPENPOSE)
    return OpenPose(body, face, setup.device)


def _load_pidinet(setup: Setup) -> object:
    from privkit_swap.backends.pidinet import PiDiNet

    return PiDiNet(_files(setup, models.PIDINET)[0], setup.device)


def _load_siglip(setup: Setup) -> object:
    from privkit_swap.backends.siglip import Siglip

    return Siglip(setup.folders[models.SIGLIP.name])


def _load_interrogator(setup: Setup) -> object:
    from privkit_swap.backends.interrogator import ClipInterrogator

    return ClipInterrogator(setup.folders[models.CLIP_VIT_H.name], setup.device)


def _with_extra(name: str, load: Callable[[Setup], object]) -> Callable[[Setup], object]:
    def checked(setup: Setup) -> object:
        require_packages(name)
        return load(setup)

    return checked


BACKENDS = (
    Backend(
        "controlnet",
        roles=(INPAINTER,),
        load=_load_inpainter,
        models=(models.REALISTIC_VISION, models.VAE, models.INPAINT_CONTROL),
        summary="ControlNet inpainting on Realistic Vision, as in the paper; wants a GPU",
    ),
    Backend(
        "multi-controlnet-lcm",
        roles=(roles.BODY_GENERATOR,),
        load=_with_extra("multi-controlnet-lcm", partial(_load_generator, lcm=True)),
        models=(*_GENERATOR, models.LCM_LORA),
        summary="Three ControlNets on Realistic Vision, in few steps; needs the extra 'paper'",
    ),
    Backend(
        "multi-controlnet",
        roles=(roles.BODY_GENERATOR,),
        load=partial(_load_generator, lcm=False),
        models=_GENERATOR,
        summary="Three ControlNets on Realistic Vision, in the paper's 60 steps; wants a GPU",
    ),
    Backend(
        "ip-adapter",
        roles=(roles.GUIDE_ADAPTER,),
        load=_load_adapter,
        models=(models.IP_ADAPTER,),
        summary="Lets the embedding of a guide's photo steer the generator",
    ),
    Backend(
        "openpose",
        roles=(roles.POSE_FINDER,),
        load=_with_extra("openpose", _load_openpose),
        models=(models.OPENPOSE,),
        summary="OpenPose; needs the extra 'paper'",
    ),
    Backend(
        "pidinet",
        roles=(roles.EDGE_FINDER,),
        load=_with_extra("pidinet", _load_pidinet),
        models=(models.PIDINET,),
        summary="PiDiNet's soft edges; needs the extra 'paper'",
    ),
    Backend(
        "siglip",
        roles=(roles.BODY_DESCRIBER, AGE_JUDGE),
        load=_load_siglip,
        models=(models.SIGLIP,),
        summary="SigLIP, ViT-B",
    ),
    Backend(
        ADAPTED_EMBEDDER,
        roles=(roles.BODY_DESCRIBER,),
        load=_with_extra(ADAPTED_EMBEDDER, _load_interrogator),
        models=(models.CLIP_VIT_H,),
        summary="clip-interrogator on ViT-H-14, as in the paper; needs the extra 'paper'",
    ),
)
