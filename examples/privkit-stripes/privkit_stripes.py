from collections.abc import Callable, Sequence

import privkit


class Stripes(privkit.FrameProtector):
    """Cover people with warning stripes."""

    name = "stripes"

    class Options(privkit.Options):
        width: int = 12
        """Of one stripe, in pixels."""

    def protect_frame(
        self, pixels: privkit.Pixels, people: Sequence[privkit.Sighting], task: privkit.Task
    ) -> privkit.Pixels:
        bounds = task.clip.box
        for person in people:
            rows, columns = person.region.widened(8, bounds).within(bounds).nonzero()
            is_yellow = (rows + columns) // self.options.width % 2
            pixels[rows, columns] = is_yellow[:, None] * (255, 210, 0)
        return pixels


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    register(Stripes)
