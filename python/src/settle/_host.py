"""Answers Settle's requests in the caller's own thread, over a private Unix socket."""

import json
import selectors
import socket
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import ArrayLike

from ._binary import Json, encode

type RequestHandler = Callable[[Json], Json]


class Simulator(ABC):
    """A game that Python plays."""

    section: Json  # the experiment's game

    @abstractmethod
    def create_handler(self, cleanup: ExitStack) -> RequestHandler:
        """Returns the handler for the requests of one run."""


class Learner(Protocol):
    """One player's learner in one replicate. It is made from the start request."""

    def decide(self, request: Json, /) -> ArrayLike | Json:
        """Returns the action, or a complete reply."""

    def learn(self, request: Json, /) -> ArrayLike | None:
        """May return the strategy."""


class RequestDispatcher:
    """One run's requests. A sweep has one for each cell."""

    def __init__(self, game: RequestHandler | None, new_learner: Callable[[Json], Learner] | None) -> None:
        self.game, self.new_learner = game, new_learner
        self.learners: dict[tuple[int, int], Learner] = {}
        self.partial_line = b""

    def handle_data(self, data: bytes) -> bytes:
        *lines, self.partial_line = (self.partial_line + data).split(b"\n")
        replies = []
        for line in lines:
            request = json.loads(line.decode())
            replies.append(encode({"id": request["id"], **self.handle_request(request)}) + "\n")
        return "".join(replies).encode()

    def handle_request(self, request: Json) -> Json:
        if "player" not in request and self.game:
            return self.game(request)
        if "player" not in request or not self.new_learner:
            raise TypeError(f"nothing in Python answers a {request['type']} request; give a game or an agent")
        learner_key = request["replicate"], request["player"]
        if request["type"] == "start":
            self.learners[learner_key] = self.new_learner(request)
            return {}
        if request["type"] == "learn":
            return {"strategy": self.learners[learner_key].learn(request)}
        decision: Any = self.learners[learner_key].decide(request)
        return decision if isinstance(decision, dict) else {"action": decision}


class Host:
    def __init__(
        self, game: Simulator | None, new_learner: Callable[[Json], Learner] | None, cleanup: ExitStack
    ) -> None:
        self.game, self.new_learner, self.cleanup = game, new_learner, cleanup
        self.path = str(Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "s"))
        self.listener = cleanup.enter_context(socket.create_server(self.path, family=socket.AF_UNIX))

    def register_handlers(self, selector: selectors.BaseSelector) -> None:
        selector.register(self.listener, selectors.EVENT_READ, partial(self.accept_connection, selector))

    def accept_connection(self, selector: selectors.BaseSelector) -> None:
        cleanup = self.cleanup.enter_context(ExitStack())
        connection = cleanup.enter_context(self.listener.accept()[0])
        dispatcher = RequestDispatcher(self.game.create_handler(cleanup) if self.game else None, self.new_learner)

        def serve_connection() -> None:
            data = b""
            with suppress(ConnectionResetError):  # Settle says why it closed the connection
                data = connection.recv(1 << 16)
            if not data:
                selector.unregister(connection)
                cleanup.close()
                return
            replies = dispatcher.handle_data(data)
            with suppress(ConnectionError):
                connection.sendall(replies)

        selector.register(connection, selectors.EVENT_READ, serve_connection)
