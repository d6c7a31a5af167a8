"""A handler for each kind of clip. No step asks which kind it has: it asks the handler."""

from privkit._kinds.photo import PhotoHandler
from privkit._kinds.silhouettes import SilhouettesHandler
from privkit._kinds.video import VideoHandler
from privkit._people.kind_handler import KindHandler
from privkit._types.clip import Kind

HANDLERS: dict[Kind, KindHandler] = {
    Kind.PHOTO: PhotoHandler(),
    Kind.VIDEO: VideoHandler(),
    Kind.SILHOUETTES: SilhouettesHandler(),
}
