"""A running review with the fake models, and a client that asks as its page does."""

from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit

import httpx

import privkit
from privkit_review.engine import Engine
from privkit_review.launch import open_review
from privkit_review.server import serving
from privkit_review.worker import Worker
from tests import videos
from tests.helpers import USE
from tests.rig import wait_for

BUSY = ("waiting", "searching", "queued", "protecting")
COVER = 0x60


class Client:
    def __init__(self, address, http):
        self.address, self.http = address, http
        self.origin = f"http://{urlsplit(address).netloc}"

    def get(self, path, **options):
        while (response := self.http.get(self.address + path, **options)).status_code == 202:
            pass
        return response

    def post(self, path, **body):
        return self.http.post(self.address + path, json=body, headers={"Origin": self.origin})

    def state(self, index=0):
        return self.get(f"files/{index}/state").json()

    def settled(self, index=0):
        """A file's details, once all the work is done."""
        wait_for(lambda: all(each["stage"] not in BUSY for each in self.state()["files"]), 30)
        return self.state(index)["file"]

    def edit(self, action, index=0, **fields):
        digest = self.settled(index)["digest"]
        return self.post(f"files/{index}/edit", digest=digest, edit={"action": action, **fields})

    def choose(self, number, choice, index=0):
        return self.edit("choose", index, numbers=[number], choice=choice)

    def protect(self, index=0, **body):
        self.post(f"files/{index}/protect", **body).raise_for_status()
        return self.settled(index)


@contextmanager
def reviewing(*inputs, output=None, plan=None, port=0, use=None, offline=False, **settings):
    engine = Engine(models={"use": {**USE, **(use or {})}, "offline": offline}, **settings)
    review = open_review([*map(Path, inputs)], output, plan and Path(plan), engine)
    worker = Thread(target=Worker(review, engine).run, daemon=True)
    with serving(review, port) as address, httpx.Client(trust_env=False, verify=False) as http:
        worker.start()
        try:
            yield Client(address, http)
        finally:
            review.end()
            worker.join()


def choices_in(path, entry=0):
    return {each.number: each.choice for each in privkit.Plan.load(path).inputs[entry].people}


def walking_video(path="clip.mp4", frames=20):
    return videos.write(path, [videos.scene({1: 20 + at, 3: 150 - at}) for at in range(frames)])


def held_protector():
    """A protector that tells of its progress until its event is set."""
    released = Event()

    class Held(privkit.FrameProtector):
        name = "held"

        def protect_frame(self, pixels, people, task):
            while not released.wait(0.01):
                task.progress("Holding", 0.5)
            return pixels * 0

    return Held, released
