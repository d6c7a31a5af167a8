"""The backends whose weights ship with privkit."""

from pathlib import Path
from typing import Any

from privkit import (
    SILHOUETTE_ALIGNER,
    Backend,
    Model,
    ModelFile,
    Role,
    Setup,
)
from privkit_gait.roles import AUDITOR, DESCRIPTOR, JUDGE, PRIOR, SURROGATE, VIEW_FINDER

WEIGHTS = Path(__file__).parent.with_name("weights")


def file_name(model: str) -> str:
    return f"{model}.safetensors"


def _backend(name: str, summary: str, *roles: Role[Any]) -> Backend:
    def load(setup: Setup) -> object:
        from privkit_gait.networks.backends import load_backend

        return load_backend(setup.folders[name] / file_name(name), setup.device, setup.fast_dtype)

    model = Model(name, (ModelFile(file_name(name)),), licence="Apache-2.0", folder=WEIGHTS)
    return Backend(name, roles=roles, load=load, models=(model,), summary=summary)


def _load_aligner(setup: Setup) -> object:
    from privkit_gait.silhouettes.alignment import Aligner

    return Aligner()


BACKENDS = (
    Backend(
        "opengait",
        roles=(SILHOUETTE_ALIGNER,),
        load=_load_aligner,
        summary="OpenGait's alignment, to 64x64",
    ),
    _backend("gait-prior", "A silhouette VAE and a video U-Net", PRIOR),
    _backend("gait-residual", "A residual network on each frame", SURROGATE, AUDITOR),
    _backend("gait-pooled", "A network on features pooled over time", SURROGATE, AUDITOR),
    _backend("gait-motion", "A network on triplets of frames", SURROGATE, AUDITOR),
    _backend("gait-profile", "A network on the width and place of each row", JUDGE, AUDITOR),
    _backend("gait-gei", "PCA and LDA on the mean frame", SURROGATE, AUDITOR, DESCRIPTOR),
    _backend("gait-view", "LDA on the mean frame, for the camera's view", VIEW_FINDER),
)
