"""A sequence of silhouettes: it shows one walker, so nobody is searched for and no plan is made."""

from typing import NoReturn

from privkit._people.context import Context
from privkit._people.kind_handler import KindHandler, Searches
from privkit._people.numbering import walker
from privkit._people.scene import Found, FoundBy, Scene
from privkit._types.clip import Clip
from privkit._types.errors import UsageError


class SilhouettesHandler(KindHandler):
    has_metadata = False

    def find_bodies(self, clip: Clip, context: Context) -> Found:
        return Found(clip=clip).with_people([walker(clip)], FoundBy.SEARCH)

    def face_finder(self, context: Context) -> None:
        return None

    def second_searches(
        self, scene: Scene, output: Clip, context: Context, *, is_ours: bool
    ) -> Searches:
        return {}

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise UsageError("Searches, plans and their previews are for photos and videos only.")

    find_faces = as_people = from_entry = to_entry = preview = _refuse
