"""This plugin's backends. Listing them must not import torch."""

from functools import partial
from pathlib import Path

from privkit import AGE_JUDGE, INPAINTER, Backend, Model, Setup
from privkit_swap import models, roles

ADAPTED_EMBEDDER = "clip-interrogator"
"""The describer whose embeddings of photos IP-Adapter was trained on."""

_CONTROLS = (models.INPAINT_CONTROL, models.POSE_CONTROL, models.EDGE_CONTROL)
_GENERATOR = (models.REALISTIC_VISION, models.VAE, *_CONTROLS, models.SAFETY_CHECKER)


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
        load=partial(_load_generator, lcm=True),
        packages=("peft",),
        extra="paper",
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
        load=_load_openpose,
        packages=("controlnet_aux",),
        extra="paper",
        models=(models.OPENPOSE,),
        summary="OpenPose; needs the extra 'paper'",
    ),
    Backend(
        "pidinet",
        roles=(roles.EDGE_FINDER,),
        load=_load_pidinet,
        packages=("controlnet_aux",),
        extra="paper",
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
        load=_load_interrogator,
        packages=("clip_interrogator",),
        extra="paper",
        models=(models.CLIP_VIT_H,),
        summary="clip-interrogator on ViT-H-14, as in the paper; needs the extra 'paper'",
    ),
)
