from collections.abc import Callable, Sequence

import privkit


class Stripes(privkit.FrameProtector):
    """Cover people with warning stripes."""

    name = "stripes"

    class Options(privkit.Options):
        width: int = 12

    def protect_frame(
        self, pixels: privkit.Pixels, people: Sequence[privkit.Sighting], task: privkit.Task
    ) -> privkit.Pixels:
        masks = [person.region.widened(8, task.clip.box) for person in people]
        y, x = privkit.union_within(masks, task.clip.box).nonzero()
        pixels[y, x] = ((y + x) // self.options.width % 2)[:, None] * (255, 210, 0)
        return pixels


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    register(Stripes)
