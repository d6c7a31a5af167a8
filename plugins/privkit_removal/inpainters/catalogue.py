"""The inpainters and their models. Listing them must not import torch."""

from privkit import INPAINTER, Backend, Model, ModelFile, Setup

LAMA = Model(
    "lama",
    (
        ModelFile(
            "inpainting_lama_2025jan.onnx",
            "7df918ac3921d3daf0aae1d219776cf0dc4e4935f035af81841b40adcf74fdf2",
            92_591_623,
        ),
    ),
    licence="Apache-2.0",
    repo="opencv/inpainting_lama",
)


def _load_lama(setup: Setup) -> object:
    from privkit_removal.inpainters.lama import Lama

    return Lama(setup.folders[LAMA.name] / LAMA.files[0].name)


def _load_patchwork(setup: Setup) -> object:
    from privkit_removal.inpainters.patchwork.inpainter import Patchwork

    return Patchwork()


def _load_patchmatch(setup: Setup) -> object:
    from privkit_removal.inpainters.patch_match import PatchMatch

    return PatchMatch()


BACKENDS = (
    Backend(
        "lama", roles=(INPAINTER,), load=_load_lama, models=(LAMA,), summary="LaMa, OpenCV's build"
    ),
    Backend(
        "patchwork",
        roles=(INPAINTER,),
        load=_load_patchwork,
        summary="Continues lines, and lays patches of the same photo along them; needs no weights",
    ),
    Backend(
        "patchmatch",
        roles=(INPAINTER,),
        load=_load_patchmatch,
        summary="Fills from patches of the same photo; needs no weights",
    ),
)
