"""The stored form of a student's work: what was typed and asked for, from which the board is worked out again."""

from __future__ import annotations

from typing import Any

from linreg_sym import expr as ex

VERSION = 1
LONGEST_TEXT = 4000
MOST_MOVES = 500


class StateError(ex.LinregError):
    """Saved work cannot be taken up, because it is damaged or belongs to another version or derivation."""


def packed(fingerprint: str, **fields: Any) -> dict[str, Any]:
    return {"version": VERSION, "derivation": fingerprint, **fields}


def checked(state: Any, fingerprint: str, form: dict[str, Any]) -> dict[str, Any]:
    """The state, if it has this form: a type for a value, `[form]` for a list and `{name: form}` for a record."""
    if not isinstance(state, dict) or type(state.get("version")) is not int:
        raise StateError("The saved work is damaged: it has no version.")
    if state["version"] != VERSION:
        raise StateError(f"The saved work is in format {state['version']}, and this release reads format {VERSION}.")
    if damaged := [name for name, own in {"derivation": str, **form}.items() if not _fits(state.get(name), own)]:
        raise StateError(f"The saved work is damaged: “{damaged[0]}” is missing or of the wrong kind.")
    if state["derivation"] != fingerprint:
        raise StateError("The saved work is for another derivation, or for an earlier form of this one.")
    return state


def _fits(value: Any, form: Any) -> bool:
    if isinstance(form, list):
        return isinstance(value, list) and len(value) <= MOST_MOVES and all(_fits(item, form[0]) for item in value)
    if isinstance(form, dict):
        return isinstance(value, dict) and all(_fits(value.get(name), own) for name, own in form.items())
    return type(value) is form and (form is not int or value >= 0)
