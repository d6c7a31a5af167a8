"""The page's requests. Files are named by their place in the review, and never by a path."""

import json
import mimetypes
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from privkit import PlannedInput, PrivkitError
from privkit_review.edits import Edit
from privkit_review.reels import NoSuchFrameError, NotYetError, Reel, reel_of
from privkit_review.review import Item, Review
from privkit_review.stamps import stamp_of
from privkit_review.views import shapes_view, state_view
from privkit_review.wording import printable

_STATIC = Path(__file__).with_name("static")
_SECONDS_TO_WAIT = 0.4
_SHOWN_BY_BROWSERS = (".jpg", ".jpeg", ".png", ".webp", ".avif")


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _EditBody(_Body):
    digest: str
    edit: Edit


class _DefaultBody(_Body):
    choice: str


class _ProtectBody(_Body):
    allow_empty: bool = False


def build_app(review: Review, token: str) -> Starlette:
    # Windows can know these as plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    api, file = _Api(review), "/files/{file:int}"
    routes = [
        _route("GET", f"{file}/state", api.state),
        _route("GET", f"{file}/shapes", api.shapes),
        _route("GET", f"{file}/times", api.times),
        _route("GET", f"{file}/before/{{frame:int}}", api.before),
        _route("GET", f"{file}/after/{{frame:int}}", api.after),
        _route("GET", f"{file}/preview/{{frame:int}}", api.preview),
        _route("GET", f"{file}/overlaps", api.overlaps),
        _route("GET", f"{file}/published", api.published),
        _route("POST", f"{file}/edit", api.edit),
        _route("POST", f"{file}/undo", api.undo),
        _route("POST", f"{file}/protect", api.protect),
        _route("POST", f"{file}/retry", api.retry),
        _route("POST", "/default", api.set_default),
        _route("POST", "/protect", api.protect_all),
        _route("POST", "/stop", lambda request, body: review.stop()),
        _route("POST", "/quit", lambda request, body: review.end()),
        Mount("/", StaticFiles(directory=_STATIC, html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _route(method: str, path: str, handler: Callable[[Request, bytes], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await run_in_threadpool(handler, request, await request.body())
        except NotYetError:
            return Response(status_code=202)
        except NoSuchFrameError as error:
            raise HTTPException(404, "There is no such frame.") from error
        except ValidationError as error:
            raise HTTPException(400, f"Bad request: {error.errors()[0]['msg']}.") from error
        except PrivkitError as error:
            raise HTTPException(409, printable(str(error))) from error
        if isinstance(answer, Response):
            return answer
        return Response(json.dumps(answer), media_type="application/json")

    return Route(path, endpoint, methods=[method])


class _Api:
    def __init__(self, review: Review) -> None:
        self._review = review

    def state(self, request: Request, body: bytes) -> object:
        item = self._review.shown = self._item(request)
        return state_view(self._review, item)

    def shapes(self, request: Request, body: bytes) -> object:
        return shapes_view(self._entry(self._item(request)))

    def times(self, request: Request, body: bytes) -> object:
        return list(self._original(request).times())

    def before(self, request: Request, body: bytes) -> Response:
        jpeg = self._original(request).jpeg(request.path_params["frame"])
        return Response(jpeg, media_type="image/jpeg")

    def after(self, request: Request, body: bytes) -> Response:
        """The published file itself, or where a browser cannot show that, its decoded frame."""
        path, frame = self._published(request), request.path_params["frame"]
        is_photo = self._entry(self._item(request)).frames is None
        if is_photo and frame == 0 and path.suffix.lower() in _SHOWN_BY_BROWSERS:
            return FileResponse(path)
        return Response(reel_of(path, stamp_of(path)).jpeg(frame), media_type="image/jpeg")

    def preview(self, request: Request, body: bytes) -> Response:
        self._entry(item := self._item(request))
        preview = self._review.preview(item, request.path_params["frame"])
        if not preview.done.wait(_SECONDS_TO_WAIT):
            raise NotYetError
        if preview.problem:
            raise PrivkitError(preview.problem)
        return Response(preview.jpeg, media_type="image/jpeg")

    def overlaps(self, request: Request, body: bytes) -> object:
        item = self._item(request)
        return [asdict(each) for each in self._review.overlaps(item, self._entry(item))]

    def undo(self, request: Request, body: bytes) -> object:
        self._review.undo(self._item(request))
        return self.state(request, body)

    def published(self, request: Request, body: bytes) -> Response:
        path = self._published(request)
        return FileResponse(path, filename=printable(path.name), content_disposition_type="inline")

    def edit(self, request: Request, body: bytes) -> object:
        asked = _EditBody.model_validate_json(body)
        self._review.edit(self._item(request), asked.digest, asked.edit)
        return self.state(request, body)

    def protect(self, request: Request, body: bytes) -> None:
        asked = _ProtectBody.model_validate_json(body)
        self._review.protect([self._item(request)], allow_empty=asked.allow_empty)

    def protect_all(self, request: Request, body: bytes) -> None:
        review = self._review
        review.protect([i for i in review.items if not i.published or review.is_outdated(i)])

    def retry(self, request: Request, body: bytes) -> None:
        self._review.retry(self._item(request))

    def set_default(self, request: Request, body: bytes) -> None:
        self._review.set_default(_DefaultBody.model_validate_json(body).choice)

    def _item(self, request: Request) -> Item:
        index: int = request.path_params["file"]
        if index >= len(self._review.items):
            raise HTTPException(404, "There is no such file in this review.")
        item = self._review.items[index]
        self._review.look_again(item)
        return item

    def _entry(self, item: Item) -> PlannedInput:
        if not (entry := self._review.entry(item)):
            raise HTTPException(409, "This file has not been searched yet.")
        return entry

    def _original(self, request: Request) -> Reel:
        item = self._item(request)
        self._entry(item)
        return reel_of(item.source, item.stamp)

    def _published(self, request: Request) -> Path:
        if not (path := self._item(request).published):
            raise HTTPException(404, "This file has no checked output.")
        return path
