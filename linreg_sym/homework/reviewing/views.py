"""The addresses of the review page. Each carries the token: a cookie would also go to other ports of this machine."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from itertools import islice
from pathlib import PurePosixPath
from string import ascii_uppercase
from typing import Any

from flask import Flask, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from linreg_sym import expr as ex
from linreg_sym.checking import printable
from linreg_sym.homework.reports.pages import TEMPLATES
from linreg_sym.homework.reviewing.desk import Desk, Refusal
from linreg_sym.homework.reviewing.groups import STATES, Group, comments_on
from linreg_sym.homework.reviewing.previews import Previews, picture_kind
from linreg_sym.homework.store.folder import Entry
from linreg_sym.homework.submissions.uploads import File, files_in

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self'; img-src 'self'"
    " data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_MOST_FILES = 40
_LARGEST_REQUEST = 1_000_000
_CHANGED = "These answers or their marks have changed since the page showed them. Look again: nothing was saved."


def create_app(desk: Desk, previews: Previews, token: str) -> Flask:
    app, views = Flask(__name__), _Views(desk, previews)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST)

    @app.before_request
    def check_token() -> None:
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the whole address that `linreg-sym review` printed.")

    @app.url_defaults
    def add_token(endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(ex.LinregError)
    @app.errorhandler(OSError)
    def show_error(error: Exception) -> ResponseReturnValue:
        back = url_for("question", label=request.args.get("label"), student=request.args.get("student"))
        return TEMPLATES.get_template("review/error.html").render(error=str(error), back=back, url_for=url_for), 409

    def with_folder(view: Callable[[], ResponseReturnValue]) -> Callable[[], ResponseReturnValue]:
        @wraps(view)
        def current() -> ResponseReturnValue:
            with desk.current():
                return view()

        return current

    app.get("/")(with_folder(views.question))
    app.post("/")(with_folder(views.decide))
    app.post("/undo")(with_folder(views.undo))
    app.get("/students")(with_folder(views.students))
    app.get("/feedback")(with_folder(views.feedback))
    app.get("/picture")(views.picture)
    app.get("/download")(views.download)
    return app


class _Views:
    def __init__(self, desk: Desk, previews: Previews) -> None:
        self.desk, self.previews = desk, previews

    def _render(self, template: str, **values: Any) -> str:
        desk = self.desk
        notes, desk.folder.notes = desk.folder.notes, []
        shared = {"assignment": desk.folder.assignment, "entries": desk.entries, "open_counts": desk.open_counts()}
        return TEMPLATES.get_template(f"review/{template}.html").render(
            url_for=url_for, last=desk.last, notes=notes, **shared, **values
        )

    def _entry(self) -> Entry:
        return next((one for one in self.desk.entries if one.record.key == request.args.get("student")), None) or abort(
            404
        )

    def _place(self) -> tuple[list[Group], Group, Entry]:
        """The question's groups, and the group and student that the address names, or else the first open one."""
        counts = self.desk.open_counts()
        label = request.args.get("label") or next(filter(counts.get, counts), next(iter(counts)))
        groups = self.desk.groups(label if label in counts else abort(404))
        if "student" not in request.args:
            return groups, groups[0], groups[0].members[0]
        entry = self._entry()
        return groups, next(group for group in groups if any(one is entry for one in group.members)), entry

    def _files(self, entry: Entry) -> list[tuple[File, bool]]:
        """Each with whether it counts, which an earlier version does not."""
        uploads = self.desk.folder.uploads
        versions = ((entry.record.files, True), (entry.record.replaced, False))
        return [(file, counts) for files, counts in versions for file in files_in(uploads(files))]

    def question(self, error: str = "") -> str:
        groups, group, entry = self._place()
        question, files = self.desk.folder.assignment[group.label], self._files(entry)
        comments = comments_on(self.desk.folder.decisions.decisions, question.id, question.points)
        return self._render(
            "question",
            question=question,
            groups=groups,
            group=group,
            entry=entry,
            place=next(place for place, one in enumerate(group.members) if one is entry),
            is_alone="alone" in request.args,
            files=[
                (file.name, counts, self.previews.of(file) if number < _MOST_FILES else None)
                for number, (file, counts) in enumerate(files)
            ],
            comments=list(zip([*ascii_uppercase, *("" for _ in comments)], comments, strict=False)),
            error=error,
            typed=request.form if error != _CHANGED else {},
            STATES=STATES,
        )

    def decide(self) -> ResponseReturnValue:
        groups, group, entry = self._place()
        form = {
            name: request.form.get(name, "").replace("\r\n", "\n").strip()
            for name in ("action", "points", "comment", "read_as")
        }
        is_alone = request.form.get("scope") == "one"
        members, label, made = [entry] if is_alone else group.members, group.label, group.standing.decision
        here = url_for("question", label=label, student=entry.record.key)
        try:
            if request.form.get("stamp") != group.stamp:
                raise Refusal(_CHANGED)
            if form["action"] == "withdraw":
                self.desk.decide(label, members)
            elif form["action"] == "read":
                if not form["read_as"]:
                    raise Refusal("Type the formula that the student meant.")
                self.desk.decide(label, members, comment=form["comment"], read_as=form["read_as"])
            elif form["points"] or form["comment"] != (made.comment if made else ""):
                self.desk.decide(label, members, form["points"], form["comment"], made.read_as if made else "")
        except Refusal as refusal:
            return self.question(str(refusal)), 422
        # How a formula was read must be seen before the page moves on.
        return redirect(here if form["action"] in ("withdraw", "read") else self._next_open(groups, group) or here, 303)

    def _next_open(self, groups: list[Group], group: Group) -> str | None:
        """The first open answer from this group on. One who overrules an automatic mark stays where they are."""
        at = next(place for place, one in enumerate(groups) if one is group)
        if group.state == "automatic":
            return None
        now = {entry.record.key: entry.result.marks[group.label] for entry in self.desk.entries}
        is_unchanged = all(now[member.record.key].review for member in group.members)
        order = groups[at + is_unchanged :] + groups[: at + is_unchanged]
        key = next((one.record.key for other in order for one in other.members if now[one.record.key].review), None)
        if key is not None:
            return url_for("question", label=group.label, student=key)
        return url_for("question") if any(self.desk.open_counts().values()) else None

    def undo(self) -> ResponseReturnValue:
        undone = self.desk.undo(request.form.get("number", 0, type=int))
        keys = {entry.record.key for entry in self.desk.entries}
        student = next((answer.student for answer in undone.answers if answer.student in keys), None)
        self.desk.folder.notes.append(f"Undone: {undone.question}, {undone.summary}. {undone.comment}".strip())
        label = undone.question if undone.question in self.desk.folder.assignment.ids else None
        return redirect(url_for("question", label=label, student=student), 303)

    def students(self) -> str:
        return self._render("students")

    def feedback(self) -> bytes:
        return (self.desk.out / self._entry().page).read_bytes()

    def _file(self) -> File:
        with self.desk.current():
            files = [file for file, _ in self._files(self._entry())]
        return next(islice(files, max(0, request.args.get("file", 0, type=int)), None), None) or abort(404)

    def picture(self) -> ResponseReturnValue:
        try:
            data = self.previews.picture(self._file(), request.args.get("number", 0, type=int))
        except IndexError:
            abort(404)
        return Response(data, mimetype=picture_kind(data))

    def download(self) -> ResponseReturnValue:
        file = self._file()
        name = printable(PurePosixPath(file.name).name)
        return send_file(BytesIO(file.data), "application/octet-stream", as_attachment=True, download_name=name)
