"""The weights that this plugin's backends need."""

from privkit import Model, ModelFile


def _files(*names: str) -> tuple[ModelFile, ...]:
    """Each by name, since most of these repositories hold several GB that are not needed."""
    return tuple(map(ModelFile, names))


def _controlnet(control: str) -> Model:
    return Model(
        f"controlnet-{control}",
        _files("config.json", "diffusion_pytorch_model.fp16.safetensors"),
        licence="OpenRAIL",
        repo=f"lllyasviel/control_v11p_sd15_{control}",
    )


REALISTIC_VISION = Model(
    "realistic-vision",
    _files(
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
    licence="CreativeML-OpenRAIL-M",
    repo="SG161222/Realistic_Vision_V5.1_noVAE",
)
VAE = Model(
    "sd-vae-ft-mse",
    _files("config.json", "diffusion_pytorch_model.safetensors"),
    licence="MIT",
    repo="stabilityai/sd-vae-ft-mse",
)
INPAINT_CONTROL = _controlnet("inpaint")
POSE_CONTROL = _controlnet("openpose")
EDGE_CONTROL = _controlnet("softedge")
SAFETY_CHECKER = Model(
    "sd-safety-checker",
    _files("safety_checker/config.json", "safety_checker/model.safetensors"),
    licence="CreativeML-OpenRAIL-M",
    repo="stable-diffusion-v1-5/stable-diffusion-v1-5",
)
LCM_LORA = Model(
    "lcm-lora",
    _files("pytorch_lora_weights.safetensors"),
    licence="OpenRAIL++",
    repo="latent-consistency/lcm-lora-sdv1-5",
)
IP_ADAPTER = Model(
    "ip-adapter",
    _files("models/ip-adapter_sd15.safetensors"),
    licence="Apache-2.0",
    repo="h94/IP-Adapter",
)
OPENPOSE = Model(
    "openpose",
    _files("body_pose_model.pth", "facenet.pth"),
    licence="OpenPose-non-commercial",
    restricted=True,
    repo="lllyasviel/Annotators",
)
PIDINET = Model(
    "pidinet",
    _files("table5_pidinet.pth"),
    licence="PiDiNet-research-only",
    restricted=True,
    repo="lllyasviel/Annotators",
)
CLIP_VIT_H = Model(
    "clip-vit-h-14",
    _files("open_clip_config.json", "open_clip_model.safetensors"),
    licence="MIT",
    repo="laion/CLIP-ViT-H-14-laion2B-s32B-b79K",
)
SIGLIP = Model(
    "siglip-base",
    (
        ModelFile(
            "config.json", "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688", 432
        ),
        ModelFile(
            "tokenizer.json",
            "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
            2_399_357,
        ),
        ModelFile(
            "model.safetensors",
            "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
            812_672_320,
        ),
    ),
    licence="Apache-2.0",
    repo="google/siglip-base-patch16-224",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
)
