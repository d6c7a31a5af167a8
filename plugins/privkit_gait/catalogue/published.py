"""The backends of the paper, whose weights are downloaded or come from the user."""

from pathlib import Path

from privkit import Backend, Model, ModelError, ModelFile, Setup
from privkit_gait.roles import AUDITOR, CLASSIFIER, PRIOR, SURROGATE

PAPER_JUDGE = "gaitbase-casiab"
"""The judge in setting 1 of the paper's Table I. It has no part in `--preset paper`."""

VIDEO_PRIOR = Model(
    "text-to-video-ms",
    # Each by name, since the repository holds every weight four times.
    (
        ModelFile("scheduler/scheduler_config.json"),
        ModelFile("tokenizer/merges.txt"),
        ModelFile("tokenizer/special_tokens_map.json"),
        ModelFile("tokenizer/tokenizer_config.json"),
        ModelFile("tokenizer/vocab.json"),
        ModelFile("text_encoder/config.json"),
        ModelFile("text_encoder/model.fp16.safetensors"),
        ModelFile("vae/config.json"),
        ModelFile("vae/diffusion_pytorch_model.fp16.safetensors"),
        ModelFile("unet/config.json"),
        ModelFile("unet/diffusion_pytorch_model.fp16.safetensors"),
    ),
    licence="CC-BY-NC-ND-4.0",
    restricted=True,
    repo="ali-vilab/text-to-video-ms-1.7b",
)

SCONET = Model("sconet", (ModelFile("ScoNet-20000.pt"),), licence="unknown")


def _only_file(model: Model, setup: Setup) -> Path:
    return setup.folders[model.name] / model.files[0].name


def _recognizer(data: str, architecture: str, run: str, file: str, people: int | None) -> Backend:
    """`people` is the number of classes, which tells one data set's checkpoint from another's."""
    name = f"{architecture}-{data.replace('-', '')}".lower()
    summary = f"OpenGait's {architecture}, trained on {data}"
    model = Model(
        name,
        (ModelFile(f"{data}/{run}/checkpoints/{file}.pt"),),
        licence="OpenGait (academic use only)",
        restricted=True,
        repo="opengait/OpenGait",
    )

    def load(setup: Setup) -> object:
        from privkit_gait.published.backends import Settings, backend_for
        from privkit_gait.published.checkpoint import read_checkpoint

        path = _only_file(model, setup)
        network = read_checkpoint(path)
        found, classes = type(network).__name__, network.class_count
        if found != architecture or people not in (None, classes):
            raise ModelError(
                f"{path} is not {summary}: it holds a {found} with {classes} classes. "
                "Replace it with the published file, or name it with --use ROLE=FILE."
            )
        return backend_for(network, path, Settings(), setup)

    return Backend(name, roles=(SURROGATE, AUDITOR), load=load, models=(model,), summary=summary)


def _load_sconet(setup: Setup) -> object:
    from privkit_gait.model_files import open_as

    return open_as("classifier", _only_file(SCONET, setup), {}, setup)


def _load_video_prior(setup: Setup) -> object:
    from privkit_gait.published.video_prior import PretrainedPrior

    return PretrainedPrior(setup.folders[VIDEO_PRIOR.name], setup)


BACKENDS = (
    _recognizer("Gait3D", "GaitBase", "Baseline/GaitBase_DA", "GaitBase_DA-60000", 3000),
    _recognizer("CASIA-B", "GaitBase", "Baseline/GaitBase_DA", "GaitBase_DA-60000", 74),
    _recognizer("Gait3D", "DeepGaitV2", "DeepGaitV2/DeepGaitV2", "DeepGaitV2-60000", 3000),
    _recognizer("SUSTech1K", "DeepGaitV2", "DeepGaitV2/DeepGaitV2", "DeepGaitV2_30_DA-50000", None),
    _recognizer(
        "Gait3D", "SwinGait", "SwinGait/SwinGait3D_B1442_C2", "SwinGait3D_B1442_C2-60000", 3000
    ),
    _recognizer(
        "CCPG", "SwinGait", "SwinGait/SwinGait3D_B1122_C2", "SwinGait3D_B1122_C2-20000", 100
    ),
    Backend(
        "sconet",
        roles=(CLASSIFIER,),
        load=_load_sconet,
        models=(SCONET,),
        summary="OpenGait's scoliosis classifier, with weights of your own",
    ),
    Backend(
        VIDEO_PRIOR.name,
        roles=(PRIOR,),
        load=_load_video_prior,
        models=(VIDEO_PRIOR,),
        summary="ModelScope's video U-Net and its VAE; wants a GPU",
    ),
)
