"""Silhouette sequences for tests, and a quick protector for those that are about the engine."""

from pathlib import Path

import numpy as np
from PIL import Image

import privkit
from privkit import Kind
from privkit_gait.silhouettes.alignment import aligned
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene, draw_traits, on_another_day

QUICK = {"iterations": 4}


def raw_walk(person=0, take=0, frames=28, azimuth=90):
    rng = np.random.default_rng([person, take])
    traits = on_another_day(draw_traits(np.random.default_rng(1000 + person)), rng)
    scene = Scene(azimuth, phase=rng.random(), faults=0.4)
    return render(traits, scene, np.arange(frames, dtype=float), rng)


def walk(*arguments, **keywords):
    return aligned(raw_walk(*arguments, **keywords))


def save(path, array):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.save(path, array)
    return Path(path)


def save_frames(folder, masks, mode="L", suffix=".png"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, mask in enumerate(masks, 1):
        Image.fromarray(mask > 0).convert(mode).save(Path(folder, f"{number}{suffix}"))
    return Path(folder)


def save_tree(root, people, conditions=("nm-01", "nm-02", "nm-05"), frames=28):
    for person in range(people):
        for take, condition in enumerate(conditions):
            save(f"{root}/{person:03d}/{condition}/090.npy", walk(person, take, frames))
    return Path(root)


def bodies(path):
    return np.stack([frame.pixels[..., 0] > 127 for frame in privkit.read_sequence(path)])


def protect_walk(array, seed=0, options=(), **settings):
    return privkit.protect_array(
        array,
        kind=Kind.SILHOUETTES,
        others="gait",
        options={"gait": dict(options)},
        seed=seed,
        **settings,
    )


class Mirror(privkit.Protector):
    name = "mirror"
    kinds = frozenset({Kind.SILHOUETTES})
    needs_masks = False

    def protect(self, task):
        return (frame.with_pixels(frame.pixels[:, ::-1].copy()) for frame in task.clip)


def mirror(inputs, output=None, **settings):
    return privkit.protect(
        inputs, output, kind=Kind.SILHOUETTES, others="mirror", audit=False, **settings
    )
