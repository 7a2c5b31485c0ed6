"""The review page's server, on loopback."""

from __future__ import annotations

import logging
import secrets
from pathlib import Path

from waitress import create_server

from linreg_sym.homework.errors import HomeworkError
from linreg_sym.homework.reviewing.desk import Desk
from linreg_sym.homework.reviewing.previews import Previews
from linreg_sym.homework.reviewing.views import HOST, create_app


class ReviewServer:
    """It listens once it is made, and answers in `run`, until it is interrupted."""

    def __init__(self, marks: Path, port: int = 0) -> None:
        desk, token, self._previews = Desk(marks.resolve()), secrets.token_urlsafe(24), Previews()
        with desk.current():
            app = create_app(desk, self._previews, token)
        try:
            self._server = create_server(app, host=HOST, port=port)
        except OSError as error:
            raise HomeworkError(f"Port {port} cannot be used ({error.strerror}). Choose another, or none.") from None
        # The pages of a PDF wait for each other, which is no cause for a warning.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self.address = f"http://{HOST}:{self._server.effective_port}/?token={token}"

    def __enter__(self) -> ReviewServer:
        return self

    def __exit__(self, *error: object) -> None:
        self._server.close()
        self._previews.close()

    def run(self) -> None:
        self._server.run()
