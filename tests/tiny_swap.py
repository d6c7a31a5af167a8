"""The swap's models, tiny and random, in the published files' layout and with their keys."""

import json
import re

import diffusers
import tokenizers
import torch
import transformers
from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
from safetensors.torch import save_file

from privkit_swap.backends.annotators import import_annotator
from privkit_swap.backends.loading import quietly
from privkit_swap.bodies.recipe import shipped_entries
from tests.tiny_models import save_control, save_controlnet

CLIP_WIDTH = 16
_LAYERS = {"intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
_EYES = {"image_size": 32, "patch_size": 16, **_LAYERS}


def _made(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_generator(folder):
    unet = save_controlnet(folder)
    for name in ("openpose", "softedge"):
        save_control(unet, folder / f"controlnet-{name}")
    save_safety_checker(folder)
    save_lcm_lora(folder, unet)
    save_ip_adapter(folder, unet)


def save_safety_checker(folder, threshold=2.0):
    """It flags any picture whose cosine to a concept is above the threshold."""
    config = transformers.CLIPConfig(vision_config={"hidden_size": 8, **_EYES}, projection_dim=8)
    checker = StableDiffusionSafetyChecker(config)
    checker.concept_embeds_weights.fill_(threshold)
    # The published file was written when CLIP's tower had one more level.
    state = {
        re.sub(r"^(vision_model\.)+", "vision_model.vision_model.", key): value
        for key, value in checker.state_dict().items()
    }
    place = _made(folder / "sd-safety-checker/safety_checker")
    config.save_pretrained(place)
    save_file(state, place / "model.safetensors", {"format": "pt"})


def save_lcm_lora(folder, unet):
    """In kohya's format, as the published one is."""
    state = {}
    for name, layer in unet.named_modules():
        if "block" in name and isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
            key, (wide, *rest) = f"lora_unet_{name.replace('.', '_')}", layer.weight.shape
            state[f"{key}.alpha"] = torch.tensor(2.0)
            state[f"{key}.lora_down.weight"] = torch.randn(2, *rest) / 10
            state[f"{key}.lora_up.weight"] = torch.randn(wide, 2, *[1] * len(rest[1:])) / 10
    save_file(state, _made(folder / "lcm-lora") / "pytorch_lora_weights.safetensors")


def save_ip_adapter(folder, unet=None, width=CLIP_WIDTH, text=8):
    state = {
        "image_proj.proj.weight": torch.randn(4 * text, width),
        "image_proj.proj.bias": torch.randn(4 * text),
        "image_proj.norm.weight": torch.ones(text),
        "image_proj.norm.bias": torch.zeros(text),
    }
    for index, name in enumerate(unet.attn_processors if unet else []):
        if name.endswith("attn2.processor"):
            for part in "kv":
                state[f"ip_adapter.{index}.to_{part}_ip.weight"] = torch.randn(8, text)
    save_file(state, _made(folder / "ip-adapter/models") / "ip-adapter_sd15.safetensors")


def save_annotators(folder):
    """Their sizes are fixed, so OpenPose's weights are one zero each, and find nobody."""
    open_pose, place = import_annotator("open_pose"), _made(folder / "openpose")
    with torch.device("meta"):
        body, face = open_pose.body.bodypose_model(), open_pose.face.FaceNet()
    # The published body model lacks the first part of each name.
    for network, file, cut in ((body, "body_pose_model.pth", 1), (face, "facenet.pth", 0)):
        state = {
            key.split(".", cut)[-1]: torch.zeros(1).expand(value.shape)
            for key, value in network.state_dict().items()
        }
        torch.save(state, place / file)
    torch.manual_seed(0)
    edges = import_annotator("pidi").pidinet().state_dict()
    state = {f"module.{key}": value for key, value in edges.items()}
    torch.save({"state_dict": state}, folder / "table5_pidinet.pth")


def save_siglip(folder):
    """As wide as the real one, so that it can search the shipped manifold."""
    torch.manual_seed(0)
    text = " ".join(entry["description"] for entry in shipped_entries())
    words = ["<unk>", "</s>", *sorted(set(re.findall(r"\w+", text)))]
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    place = _made(folder / "siglip-base")
    tokenizer.save(str(place / "tokenizer.json"))
    reading = {"vocab_size": len(words), "hidden_size": 8, "projection_size": 768, **_LAYERS}
    with quietly():
        config = transformers.SiglipConfig(text_config=reading, vision_config=_EYES)
    transformers.SiglipModel(config).save_pretrained(place)


def save_clip(folder):
    import open_clip

    torch.manual_seed(0)
    config = {
        "embed_dim": CLIP_WIDTH,
        "vision_cfg": {
            "image_size": 28,
            "layers": 1,
            "width": 8,
            "head_width": 4,
            "patch_size": 14,
        },
        "text_cfg": {
            "context_length": 77,
            "vocab_size": 49408,
            "width": 8,
            "heads": 2,
            "layers": 1,
        },
    }
    place = _made(folder / "clip-vit-h-14")
    (place / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), place / "open_clip_model.safetensors")


def save_other_controlnet(folder):
    """One for another family of Stable Diffusion, whose text is wider."""
    config = diffusers.UNet2DConditionModel.load_config(folder.parent / "realistic-vision/unet")
    unet = diffusers.UNet2DConditionModel.from_config({**config, "cross_attention_dim": 16})
    save_control(unet, folder)
