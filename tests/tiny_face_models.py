"""Stand-ins for the published face models, simple enough that a test can foretell their output."""

from functools import cache

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from privkit_face.alignment import ARCFACE
from privkit_face.published.catalogue import BUFFALO_L, GFPGAN, INSWAPPER, SFACE

EMAP = np.random.default_rng(1).normal(size=(512, 512)).astype(np.float32)
SWAP_GAIN = -0.25
"""The stand-in InSwapper gives its input times this, plus `swap_tint` of the latent."""
SWAP_MARK = (64, 72)
"""Where it also draws a white spot: at the nose, if the template is the right one."""

RESTORE_GAIN = 0.5
RESTORE_TINT = (-0.25, 0.0, 0.25)
RESTORE_MARKS = ((193, 240), (319, 240), (257, 314), (201, 371), (313, 371))
"""Where the stand-in GFPGAN's stored noise draws white spots."""

SCRFD_REACH = (1.0, 1.5, 2.0, 2.5)
"""From the anchor to a box's left, top, right and bottom, in strides."""
SCRFD_POINTS = ((-0.25, -0.25), (1.25, -0.25), (0.5, 0.5), (0.0, 1.5), (1.0, 1.5))


def save_face_models(folder):
    """Fills a model folder with every stand-in."""
    save_sface(weights_path(folder, SFACE))
    save_scrfd(weights_path(folder, BUFFALO_L, 0))
    save_arcface(weights_path(folder, BUFFALO_L, 1))
    save_inswapper(weights_path(folder, INSWAPPER))
    torch.save({"params_ema": gfpgan_state()}, weights_path(folder, GFPGAN))


def weights_path(folder, model, index=0):
    (folder / model.name).mkdir(parents=True, exist_ok=True)
    return folder / model.name / model.files[index].name


def _save(path, nodes, inputs, outputs, constants):
    takes, gives = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in ends]
        for ends in (inputs.items(), outputs.items())
    )
    tensors = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, path.stem, takes, gives, tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=7)
    onnx.save(model, path)


def _floats(values):
    return np.array(values, np.float32)


def _pooled(source, target, side):
    window = {"kernel_shape": [side, side], "strides": [side, side]}
    return helper.make_node("AveragePool", [source], [target], **window)


@cache
def projection(size):
    """From the means of an aligned crop's 3x28x28 cells to an embedding."""
    matrix = np.random.default_rng(size).normal(size=(3, 28, 28, size))
    # Fine detail of the inner face decides, so that different faces come out unlike.
    centres = (np.indices((28, 28))[::-1].transpose(1, 2, 0) + 0.5) * 4
    matrix[:, np.linalg.norm(centres - ARCFACE.mean(axis=0), axis=2) > 28] = 0
    for axis in (1, 1, 2, 2):
        matrix -= np.roll(matrix, 1, axis)
    return _floats(np.roll(matrix, (-1, -1), (1, 2))).reshape(-1, size)


def embedding_offset(size):
    """Added to the projection, so that the scale of the input shows in the direction."""
    return _floats(np.random.default_rng(0).normal(size=size))


def _embedding_nodes(source, target):
    return [
        _pooled(source, "cells", 4),
        # Bent, so that the centre of the input's range matters too.
        helper.make_node("Tanh", ["cells"], ["bent"]),
        helper.make_node("Flatten", ["bent"], ["flat"]),
        helper.make_node("Gemm", ["flat", "projection", "offset"], [target]),
    ]


def _embedding_constants(size):
    return {"projection": projection(size), "offset": embedding_offset(size)}


def save_sface(path):
    nodes = [
        helper.make_node("Sub", ["data", "middle"], ["centred"]),
        helper.make_node("Mul", ["centred", "scale"], ["scaled"]),
        *_embedding_nodes("scaled", "fc1"),
    ]
    constants = {"middle": _floats([127.5]), "scale": _floats([1 / 128])}
    constants |= _embedding_constants(128)
    _save(path, nodes, {"data": [1, 3, 112, 112]}, {"fc1": [1, 128]}, constants)


def save_arcface(path, **other_constants):
    inputs, outputs = {"input.1": ["None", 3, 112, 112]}, {"683": [1, 512]}
    constants = _embedding_constants(512) | other_constants
    _save(path, _embedding_nodes("input.1", "683"), inputs, outputs, constants)


def save_scrfd(path):
    """Sees a face at a cell's second anchor, with the score red - green - 1 of the cell's mean.

    So a whole cell of pure red scores 255 / 128 - 1. Like the published graph, it declares the
    output sizes for 640x640, and fails on sides that are not multiples of 32.
    """
    nodes = [
        _pooled("input.1", "coarse", 32),
        helper.make_node("Resize", ["coarse", "nothing", "enlargement"], ["enlarged"]),
        helper.make_node("Mul", ["enlarged", "zero"], ["zeros"]),
        helper.make_node("Add", ["input.1", "zeros"], ["image"]),
        *(_pooled("image", f"cells{stride}", stride) for stride in (8, 16, 32)),
    ]
    constants = {"nothing": _floats([]), "enlargement": _floats([1, 1, 32, 32])}
    constants["zero"] = _floats(0)
    outputs = {}
    for head, bias in {"score": [-1], "box": SCRFD_REACH, "points": np.ravel(SCRFD_POINTS)}.items():
        width = len(bias)
        kernel = np.zeros((2 * width, 3, 1, 1), np.float32)
        if head == "score":
            kernel[1, :2, 0, 0] = 1, -1
        constants[f"{head}.kernel"] = kernel
        constants[f"{head}.bias"] = _floats([*np.zeros(width), *bias])
        constants[f"{head}.rows"] = np.array([-1, width])
        for stride in (8, 16, 32):
            name = f"{head}{stride}"
            convolved = [f"cells{stride}", f"{head}.kernel", f"{head}.bias"]
            nodes += [
                helper.make_node("Conv", convolved, [f"{name}.a"]),
                helper.make_node("Transpose", [f"{name}.a"], [f"{name}.b"], perm=[2, 3, 0, 1]),
                helper.make_node("Reshape", [f"{name}.b", f"{head}.rows"], [name]),
            ]
            outputs[name] = [2 * (640 // stride) ** 2, width]
    _save(path, nodes, {"input.1": [1, 3, "?", "?"]}, outputs, constants)


def swap_tint(latent):
    """RGB in 0-1."""
    return 0.6 + 2 * latent[:3]


def save_inswapper(path, emap=EMAP):
    """As in the published graph, no node uses the emap. The inputs' names are not the usual."""
    mark = np.zeros((128, 128), np.float32)
    mark[SWAP_MARK[1] - 1 : SWAP_MARK[1] + 2, SWAP_MARK[0] - 1 : SWAP_MARK[0] + 2] = 2
    nodes = [
        helper.make_node("Gemm", ["b", "pick", "grey"], ["colour"]),
        helper.make_node("Reshape", ["colour", "planes"], ["tint"]),
        helper.make_node("Mul", ["z", "gain"], ["faint"]),
        helper.make_node("Sum", ["faint", "tint", "mark"], ["output"]),
    ]
    constants = {
        "pick": _floats(2 * np.eye(512, 3)),
        "grey": _floats([0.6] * 3),
        "planes": np.array([1, 3, 1, 1]),
        "gain": _floats(SWAP_GAIN),
        "mark": mark,
        "emap": emap,
    }
    inputs = {"z": [1, 3, 128, 128], "b": [1, 512]}
    _save(path, nodes, inputs, {"output": [1, 3, 128, 128]}, constants)


def gfpgan_state():
    """The whole architecture, blank but for one path, which gives gain x input + tint + marks."""
    from spandrel.architectures.GFPGAN import GFPGAN as Network

    with torch.device("meta"):
        shapes = {name: value.shape for name, value in Network().state_dict().items()}
    # Expanded from one number, so that the file is small.
    state = {name: torch.zeros(()).expand(shape) for name, shape in shapes.items()}

    def own(name):
        state[name] = torch.zeros(shapes[name])
        return state[name]

    def carry(layer, first_input=0, gain=1.0):
        kernel = own(f"{layer}.weight").view(shapes[f"{layer}.weight"][-4:])
        centre = kernel.shape[-1] // 2
        kernel[:3, first_input : first_input + 3, centre, centre] = gain * torch.eye(3)

    # Values are lifted above 0 on the way, where the activations leave them alone.
    lift = 2
    own("conv_body_first.bias")[:3] = lift
    for layer in ("conv_body_first", "conv_body_down.0.skip", "conv_body_up.6.skip"):
        carry(layer)
    carry("condition_shift.6.0")
    carry("condition_shift.6.2")
    last, to_rgb = "stylegan_decoder.style_convs.13", "stylegan_decoder.to_rgbs.6"
    carry(f"{last}.modulated_conv", first_input=32)
    carry(f"{to_rgb}.modulated_conv", gain=RESTORE_GAIN / 2**0.5)
    for layer in (last, to_rgb):
        own(f"{layer}.modulated_conv.modulation.bias").fill_(1)
    own(f"{to_rgb}.bias").view(3)[:] = torch.tensor(RESTORE_TINT) - lift * RESTORE_GAIN
    own(f"{last}.weight").fill_(1)
    noise = own("stylegan_decoder.noises.noise14")
    for x, y in RESTORE_MARKS:
        noise[..., y - 6 : y + 7, x - 6 : x + 7] = 10
    return state
