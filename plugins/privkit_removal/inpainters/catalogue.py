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

# By name, since the repository also holds checkpoints of several GB that are not needed.
REALISTIC_VISION = Model(
    "realistic-vision",
    tuple(
        map(
            ModelFile,
            (
                "scheduler/scheduler_config.json",
                "tokenizer/merges.txt",
                "tokenizer/special_tokens_map.json",
                "tokenizer/tokenizer_config.json",
                "tokenizer/vocab.json",
                "text_encoder/config.json",
                "text_encoder/model.safetensors",
                "unet/config.json",
                "unet/diffusion_pytorch_model.safetensors",
            ),
        )
    ),
    licence="CreativeML-OpenRAIL-M",
    repo="SG161222/Realistic_Vision_V5.1_noVAE",
)
VAE = Model(
    "sd-vae-ft-mse",
    (ModelFile("config.json"), ModelFile("diffusion_pytorch_model.safetensors")),
    licence="MIT",
    repo="stabilityai/sd-vae-ft-mse",
)
INPAINT_CONTROL = Model(
    "controlnet-inpaint",
    (ModelFile("config.json"), ModelFile("diffusion_pytorch_model.fp16.safetensors")),
    licence="OpenRAIL",
    repo="lllyasviel/control_v11p_sd15_inpaint",
)


def _load_lama(setup: Setup) -> object:
    from privkit_removal.inpainters.lama import Lama

    return Lama(setup.folders[LAMA.name] / LAMA.files[0].name)


def _load_patchmatch(setup: Setup) -> object:
    from privkit_removal.inpainters.patch_match import PatchMatch

    return PatchMatch()


def _load_controlnet(setup: Setup) -> object:
    from privkit_removal.inpainters.controlnet import ControlNet

    base, vae, control = (setup.folders[m.name] for m in (REALISTIC_VISION, VAE, INPAINT_CONTROL))
    return ControlNet(base, vae, control, setup)


BACKENDS = (
    Backend(
        "lama", roles=(INPAINTER,), load=_load_lama, models=(LAMA,), summary="LaMa, OpenCV's build"
    ),
    Backend(
        "patchmatch",
        roles=(INPAINTER,),
        load=_load_patchmatch,
        summary="Fills from patches of the same photo; needs no weights",
    ),
    Backend(
        "controlnet",
        roles=(INPAINTER,),
        load=_load_controlnet,
        models=(REALISTIC_VISION, VAE, INPAINT_CONTROL),
        summary="ControlNet inpainting on Realistic Vision, as in the paper; wants a GPU",
    ),
)
