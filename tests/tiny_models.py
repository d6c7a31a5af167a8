"""Tiny models with random weights, saved as the store expects the published ones."""

import json

import diffusers
import numpy as np
import onnx
import torch
import transformers
from onnx import helper, numpy_helper
from safetensors.torch import save_file


def save_lama(folder, inputs=("image", "mask")):
    """LaMa's inputs and output around a mean filter. Unlike LaMa, it does not blank the hole."""
    image, mask = inputs
    constants = {"blur": np.full((3, 1, 9, 9), 255 / 81, np.float32), "lift": np.float32(40)}
    nodes = [
        helper.make_node("Conv", [image, "blur"], ["blurred"], pads=[4] * 4, group=3),
        helper.make_node("Mul", [mask, "lift"], ["lifted"]),
        helper.make_node("Add", ["blurred", "lifted"], ["output"]),
    ]
    *takes, gives = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, depth, 512, 512])
        for name, depth in ((image, 3), (mask, 1), ("output", 3))
    )
    tensors = [
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    ]
    graph = helper.make_graph(nodes, "lama", takes, [gives], tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    onnx.save(model, folder / "inpainting_lama_2025jan.onnx")


def tiny_vae():
    return diffusers.AutoencoderKL(
        block_out_channels=(4,) * 4,
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        norm_num_groups=2,
    )


def save_text_model(base, *, in_16_bits=False, pad_token=None):
    """A CLIP text encoder that is 8 wide, and a tokenizer that knows single letters."""
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz," for end in ("", "</w>")]
    words = ["<|startoftext|>", "<|endoftext|>", *letters, *filter(None, [pad_token])]
    config = transformers.CLIPTextConfig(
        vocab_size=len(words),
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=1,
    )
    config.save_pretrained(base / "text_encoder")
    # The published files were written when this model had one more level.
    state = {
        f"text_model.{key.removeprefix('text_model.')}": value.half() if in_16_bits else value
        for key, value in transformers.CLIPTextModel(config).state_dict().items()
    }
    name = "model.fp16.safetensors" if in_16_bits else "model.safetensors"
    save_file(state, base / "text_encoder" / name, {"format": "pt"})
    (base / "tokenizer").mkdir()
    for name, text in {
        "vocab.json": json.dumps({word: index for index, word in enumerate(words)}),
        "merges.txt": "#version: 0.2\n",
        "special_tokens_map.json": json.dumps({"pad_token": pad_token} if pad_token else {}),
        "tokenizer_config.json": json.dumps({"model_max_length": 77}),
    }.items():
        (base / "tokenizer" / name).write_text(text)


def save_control(unet, folder):
    control = diffusers.ControlNetModel.from_unet(
        unet, conditioning_embedding_out_channels=(4,) * 4
    )
    for weight in control.parameters():
        # A new ControlNet ends in zeros, and so ignores its control.
        if not weight.any():
            torch.nn.init.normal_(weight, std=0.3)
    control.half().save_pretrained(folder, variant="fp16")


def save_controlnet(folder):
    """What the inpainter needs. Returns the U-Net."""
    torch.manual_seed(0)
    base = folder / "realistic-vision"
    unet = diffusers.UNet2DConditionModel(
        sample_size=8,
        block_out_channels=(8, 8),
        layers_per_block=1,
        down_block_types=("DownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "UpBlock2D"),
        cross_attention_dim=8,
        attention_head_dim=2,
        norm_num_groups=4,
    )
    unet.save_pretrained(base / "unet")
    save_control(unet, folder / "controlnet-inpaint")
    tiny_vae().save_pretrained(folder / "sd-vae-ft-mse")
    diffusers.DEISMultistepScheduler(steps_offset=1).save_pretrained(base / "scheduler")
    save_text_model(base)
    return unet
