"""Widgets that show an answer held in the Work, and hand back any change. Their labels are plain text.

No answer lives in a widget, so none is lost when a step is left, a fold is closed or the page is refreshed.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, NoReturn

import streamlit as st

from modelreview.errors import ReviewError
from modelreview.ui import session, text

if TYPE_CHECKING:
    from modelreview.tables import Table
    from modelreview.ui.work import Work

Store = Callable[[Any], object]

_DRAWN = "drawn"  # for each widget that Streamlit remembers, whether this run has drawn it


def start_run() -> None:
    st.session_state[_DRAWN] = dict.fromkeys(st.session_state.get(_DRAWN, ()), False)


def stop_run() -> NoReturn:
    """In place of `st.stop`, after which Streamlit remembers the widgets that have left the screen.

    The browser does not. One that came back would show its default, and hand that in as the user's answer.
    """
    drawn = st.session_state.get(_DRAWN, {})
    for key in [key for key, is_drawn in drawn.items() if not is_drawn]:
        del drawn[key]
        st.session_state.pop(key, None)
    st.stop()


def _drawing(key: str) -> str:
    st.session_state.setdefault(_DRAWN, {})[key] = True
    return key


class Field:
    """One answer: its widget's key, its value now, and what to do with a new one."""

    def __init__(self, key: str, value: Any, store: Store) -> None:
        self.key, self.value, self.store = key, value, store

    def choose(self, question: str, options: Mapping[Any, str], **style: Any) -> Any:
        """Radio buttons. None can be an option, as for "Not sure"."""
        return self._one(st.radio, question, {value: text.label(name) for value, name in options.items()}, style)

    def select(self, question: str, options: Mapping[Any, str], **style: Any) -> Any:
        return self._one(st.selectbox, question, options, style)

    def select_many(self, question: str, options: Mapping[Any, str], **style: Any) -> tuple[Any, ...]:
        names = _distinct(options)
        values = {name: value for value, name in names.items()}
        shown = [names[value] for value in self.value if value in names]
        binding = self._bound(shown, lambda chosen: tuple(values.get(name, name) for name in chosen))
        st.multiselect(text.label(question), list(values), select_all=False, wrap=True, **binding, **style)
        return tuple(values[name] for name in shown)

    def switch(self, question: str, **style: Any) -> bool:
        return st.toggle(text.label(question), **self._bound(bool(self.value)), **style)

    def write(self, question: str, **style: Any) -> str:
        # The browser would keep what is typed in its own history of forms.
        binding = self._bound(self.value or "")
        return st.text_input(text.label(question), autocomplete="off", **binding, **style) or ""

    def number(self, question: str, **style: Any) -> Any:
        return st.number_input(text.label(question), value=None, **self._bound(self.value), **style)

    def _one(self, widget: Callable[..., Any], question: str, options: Mapping[Any, str], style: Any) -> Any:
        # Escape clears a list that has no default. So once one is answered, no answer is an option, and the default.
        if "placeholder" in style and self.value is not None and self.value in options:
            options = {None: style["placeholder"], **options}
        names = _distinct(options)
        values = {name: value for value, name in names.items()}
        index = 0 if self.value in names else None
        own = self.value if style.get("accept_new_options") else None
        binding = self._bound(names.get(self.value, own), lambda name: values.get(name, name))
        shown = widget(text.label(question), list(values), index, **binding, **style)
        return values.get(shown, shown)

    def _bound(self, shown: Any, meaning: Callable[[Any], Any] = lambda chosen: chosen) -> dict[str, Any]:
        if self.key not in st.session_state or st.session_state[self.key] != shown:
            st.session_state[self.key] = shown

        def changed() -> None:
            if self.key not in st.session_state:  # touched just as it left the screen
                return
            work, answer = session.current(), meaning(st.session_state[self.key])
            try:
                with work.answering(self.key, self.value, answer) if work else nullcontext():
                    self.store(answer)
            except ReviewError as refusal:
                st.session_state[f"refused:{self.key}"] = str(refusal)

        if refused := st.session_state.pop(f"refused:{self.key}", None):
            text.refuse(refused)
        return {"key": _drawing(self.key), "on_change": changed}


def planned(work: "Work", field: str) -> Field:
    return Field(field, work.draft[field], lambda value: work.answer(**{field: value}))


def planned_for(work: "Work", field: str, name: str) -> Field:
    def store(value: object) -> None:
        work.answer_for(field, name, (value.strip() or None) if isinstance(value, str) else value)

    return Field(f"{field}:{name}", work.draft[field].get(name), store)


def aside(work: "Work", key: str, default: object = None) -> Field:
    return Field(key, work.aside.get(key, default), lambda value: work.aside.update({key: value}))


def columns(table: "Table", names: Iterable[str] | None = None) -> dict[str, str]:
    """Each column by its label, and by its name too where two share a label."""
    titles = Counter(column.title for column in table.columns.values())
    found = map(table.column, table.columns if names is None else names)
    return {c.name: c.title if titles[c.title] == 1 else f"{c.title} [{c.name}]" for c in found}


def columns_except(table: "Table", taken: Container[str | None]) -> dict[str, str]:
    return columns(table, [name for name in table.columns if name not in taken])


def as_value(table: "Table", name: str, typed: str) -> float | str:
    from modelreview.tables import typed_value
    from modelreview.worksheet.values import as_planned

    return as_planned(typed_value(table, name, typed))


def reason(work: "Work", key: str, question: str, usual: Sequence[str]) -> str:
    """One of the usual reasons, the user's own words, or both."""
    from modelreview.decisions.base import split_reason

    def store(**part: str | None) -> None:
        parts = dict(zip(("chosen", "own"), split_reason(work.aside.get(key, ""), usual), strict=True)) | part
        work.aside[key] = ": ".join(each.strip() for each in parts.values() if each and each.strip())

    chosen, own = split_reason(work.aside.get(key, ""), usual)
    choices = {each: each for each in usual}
    Field(key, chosen, lambda value: store(chosen=value)).select(question, choices, placeholder="Choose, for the paper")
    Field(f"{key}:own", own, lambda value: store(own=value)).write(
        "In your own words",
        placeholder="For the audit trail only",
        help="Your own words might name someone, so the paper never prints them. It gives the reason that you chose "
        "above, or leaves a gap for you to fill.",
    )
    return work.aside.get(key, "")


def key_of(subject: object) -> str:
    """For the widgets about one thing, whichever place it has on the page."""
    return hashlib.sha256(repr(subject).encode()).hexdigest()[:12]


def action(name: str, do: Callable[[], object], key: str, **style: Any) -> None:
    """A button that changes the review, or shows why it cannot."""
    if st.button(text.label(name), key=key, **style):
        attempt(do)


def attempt(do: Callable[[], object]) -> None:
    try:
        with st.spinner("Working…"):
            do()
    except ReviewError as refusal:
        text.refuse(refusal)
    else:
        st.rerun()


def folded(title: str, key: str, draw: Callable[[], object], **style: Any) -> None:
    """A fold that builds nothing while it is closed."""
    fold = st.expander(text.label(title), key=f"fold:{key}", on_change="rerun", **style)
    if fold.open:
        with fold:
            draw()


def popup(name: str, key: str, draw: Callable[[], object]) -> None:
    """A button that opens a small form."""
    box = st.popover(text.label(name), key=_drawing(f"popup:{key}"), on_change="rerun")
    if box.open:
        with box:
            draw()


def _distinct(options: Mapping[Any, str]) -> dict[Any, str]:
    seen: Counter[str] = Counter()
    names = {}
    for value, name in options.items():
        seen[name] += 1
        names[value] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names
