"""Recipes that start from dates."""

import re
from collections.abc import Iterator, Sequence

from modelreview import words
from modelreview.decisions import NewColumn
from modelreview.errors import ReviewError
from modelreview.formula.syntax import column, literal
from modelreview.recipes.form import Form, Outline
from modelreview.tables.dates import DAYS_IN

UNITS = {unit: words.capital(unit) for unit in DAYS_IN}
EPOCHS = {  # each with the day before its day 1
    "Excel or another spreadsheet": "DATE(1899, 12, 30)",
    "Excel's 1904 system": "DATE(1904, 1, 1)",
    "SAS or Stata": "DATE(1960, 1, 1)",
    "R": "DATE(1970, 1, 1)",
}
SAYS_DATE = re.compile(r"^(date|dt) (of )?| (date|dt)$", re.IGNORECASE)


def follow_up(form: Form) -> Outline:
    start = form.column("start", "Date on which follow-up began", "date")
    events = form.columns("events", "Date of the event, blank if it never happened", "date")
    competes = bool(events[1:]) and form.choice(
        "competes",
        "With several events",
        {False: "The first of them is the event", True: "Say which came first"},
        False,
    )
    no_column = "None: all were followed to the closing date" if form.answers.get("closing") else ""
    last = form.column("last_seen", "Date last seen", "date", optional=no_column)
    unit = form.choice("unit", "Count in", UNITS, "years")
    closing = form.text("closing", "Closing date, if any", "2024-12-31", optional=True, beside=True)
    limit = form.number("limit", f"Limit in {unit}, if any", optional="No limit", beside=True)
    time_name = form.name("Follow-up", "time_name", "Name for the time")
    status_name = form.name("First event" if events[1:] else "Event", "name", "Name for the status", beside=True)
    form.require()
    form.distinct(start, *events, last)
    if limit is not None and limit <= 0:
        raise ReviewError("The limit on follow-up must be above zero.")

    began, seen, *happened = _on_one_clock(form, [start, last, *events])
    first = f"MIN({', '.join(happened)})" if happened[1:] else happened[0]
    closes, closed_on = form.value(start, closing) if closing else ("", "")
    if closing and all(map(form.has_times, filter(None, [start, last, *events]))):
        closes = f"({closes} + 1)"  # the whole of that day
    ended = f"COALESCE({first}, {seen or closes})"
    time = _in(unit, f"DURATION({began}, {f'IF({ended} > {closes}, {closes}, {ended})' if closing else ended})")
    too_late = [f"{first} > {closes}"] if closing else []
    if limit:
        time = f"IF({time} > {literal(limit)}, {literal(limit)}, {time})"
        too_late.append(f"{_in(unit, f'({first} - {began})')} > {literal(limit)}")
    censored = f"OR(ISBLANK({first}), {', '.join(too_late)})" if too_late else f"ISBLANK({first})"
    which = [f"COALESCE({date} = {first}, 0), {code}" for code, date in enumerate(happened[:-1], 1) if competes]
    status = ", ".join([f'ISBLANK({ended}), ""', f"{censored}, 0", *which, str(len(which) + 1)])

    any_event = words.listing(map(column, events), len(events), last="or")
    ends = [column(last)] if last else []
    ends += [closed_on] if closing else []
    ends += [words.step(limit, unit)] if limit else []
    earliest = ", whichever came first" if ends[1:] else ""
    until = f"the first of {any_event}" if events[1:] else any_event
    ties = " (on the same day, the first in that list)" if competes else ""
    names = _event_names([form.label(name) for name in events]) if competes else ["Yes"]
    labels = {str(code): name for code, name in enumerate(["None" if competes else "No", *names])}
    rivals = tuple(map(float, range(2, len(names) + 1)))
    remarks = [*_after_last_contact(form, events, last), *_other_endings(form, start, events, last)] if last else []
    if closing and (late := int((form.table.frame[start].dt.normalize() > closed_on).sum())):
        begin = words.count(late, "row begins", "rows begin")
        remarks.append(f"{begin} after the closing date. In step 4, restrict the analysis to the others.")
    if competes:
        remarks.append(
            f"The question will be about {names[0]}, with {words.listing(names[1:])} competing. You can choose "
            "another of the events in step 2."
        )
    return Outline(
        [
            NewColumn(
                name=time_name,
                formula=time,
                unit=unit,
                words=f"the time from {column(start)} to {until}, censored otherwise at "
                f"{words.listing(ends, last='or')}{earliest}",
            ),
            NewColumn(
                name=status_name,
                formula=f"IFS({status})",
                value_labels=labels,
                words=f"{'which of' if competes else 'whether'} {any_event} ended that time{ties}",
            ),
        ],
        {"outcome": status_name, "time": time_name, "event": 1.0, "competing": rivals},
        remarks,
    )


def _event_names(dates: list[str]) -> list[str]:
    """Without the word “date”, as long as they can still be told apart."""
    names = [SAYS_DATE.sub("", re.sub(r"[_.]", " ", label)).strip() for label in dates]
    return names if len({"", "None", *names}) == len(names) + 2 else dates


def _after_last_contact(form: Form, events: Sequence[str], last: str) -> Iterator[str]:
    frame = form.table.frame
    if later := int((frame[list(events)].min(axis=1).dt.normalize() > frame[last]).sum()):
        yield (
            f"In {words.count(later, 'row')} the event is later than {form.label(last)}, and is counted. If events "
            "come from a register, the others were followed for longer too: give its closing date in place of that."
        )


def _other_endings(form: Form, start: str, events: Sequence[str], last: str) -> Iterator[str]:
    """A register often fills the date of death instead of the date last seen, and the dead would be left out."""
    frame = form.table.frame
    eventless = frame[frame[start].notna() & frame[list(events)].isna().all(axis=1)]
    is_lost = eventless[last].isna()
    for name in form.table.columns if is_lost.any() else ():
        if form.kind(name) != "date":
            continue
        is_later = eventless[name] >= eventless[start].dt.normalize()
        if is_later[is_lost].mean() > 0.5 > is_later[~is_lost].mean():
            yield (
                f"{form.label(name)} is filled in {words.count(int(is_later[is_lost].sum()), 'row')} that would be "
                "blank, and so left out. If it ended their follow-up, add it to the dates of the event. Then choose "
                "“Say which came first”, unless it is part of your outcome."
            )


def later_exposure(form: Form) -> Outline:
    """From when it began alone: who had it, and that time on the clock of the follow-up."""
    began = form.column("began", "When it began, blank if it never did", "number", "date")
    time = form.column("time", "Follow-up time", "number", "date")
    needs_wait = (form.kind(began), form.kind(time)) == ("date", "number")
    since = form.column("since", "Date from which that follow-up is counted", "date") if needs_wait else ""
    unit = words.unit_of_time(form.unit(time))
    if needs_wait and unit not in UNITS:
        unit = form.choice("unit", "That follow-up is in", UNITS, None)
    name = form.name("Exposed", asks="Name for the exposure")
    form.require()
    form.distinct(began, time, since)
    if (form.kind(began), form.kind(time)) == ("number", "date"):
        raise ReviewError(f"'{time}' holds dates, so the start of the exposure must be a date too.")
    if form.table.frame[began].notna().all():
        raise ReviewError(
            f"'{began}' has no blank, so it does not say who was never exposed. Make the exposure with “Yes or no, "
            "from a condition”, and name the time at which it began in step 3."
        )
    made = [
        NewColumn(
            name=name,
            formula=f"IF(ISBLANK({column(began)}), 0, 1)",
            value_labels={"0": "No", "1": "Yes"},
            words=f"whether {column(began)} was recorded",
        )
    ]
    if since and unit:
        first, then = _on_one_clock(form, [since, began])
        # Signed, as those who began before follow-up did are exposed throughout.
        formula, said = _in(unit, f"({then} - {first})"), f"the time from {column(since)} to {column(began)}"
        began = form.table.unused_name("Start of exposure")
        made.append(NewColumn(name=began, formula=formula, unit=unit, words=said))
    return Outline(
        made,
        {"exposures": (name,), "time": time, "exposed_from": began, "exposure_varies": True},
        ["Each patient will count as unexposed until it began, so the wait is not put to its credit."],
    )


def age(form: Form) -> Outline:
    born = form.column("born", "Date of birth", "date")
    on = form.column("on", "Age on which date", "date")
    is_whole = form.choice("is_whole", "Give it", {False: "With decimals", True: "In completed years"}, False)
    name = form.name("Age")
    form.require()
    form.distinct(born, on)
    dates = ", ".join(_on_one_clock(form, [born, on]))
    formula = f"AGE({dates})" if is_whole else _in("years", f"DURATION({dates})")
    said = f"the {'completed years' if is_whole else 'time'} from {column(born)} to {column(on)}"
    return Outline([NewColumn(name=name, formula=formula, unit="years", words=said)])


def interval(form: Form) -> Outline:
    start, end = form.column("start", "From", "date"), form.column("end", "To", "date", beside=True)
    unit = form.choice("unit", "Count in", UNITS, "days")
    is_signed = form.choice(
        "is_signed", "If the second is the earlier", {False: "It is an error", True: "It is negative"}, False
    )
    name = form.name("Interval")
    form.require()
    form.distinct(start, end)
    began, ended = _on_one_clock(form, [start, end])
    formula = _in(unit, f"({ended} - {began})" if is_signed else f"DURATION({began}, {ended})")
    said = f"the time from {column(start)} to {column(end)}"
    return Outline([NewColumn(name=name, formula=formula, unit=unit, words=said)])


def year(form: Form) -> Outline:
    date, name = form.column("date", "Date", "date"), form.name("Year")
    form.require()
    said = f"the calendar year of {column(date)}"
    return Outline([NewColumn(name=name, formula=f"YEAR({column(date)})", words=said)])


def serial_date(form: Form) -> Outline:
    serial = form.column("serial", "Column of day numbers, such as 43782", "number")
    program = form.choice("program", "Written by", {name: name for name in EPOCHS}, next(iter(EPOCHS)))
    name = form.name(f"{form.label(serial)} as a date" if serial else "Date")
    form.require()
    said = f"the date that the day number in {column(serial)} stands for"
    return Outline([NewColumn(name=name, formula=f"{EPOCHS[program]} + {column(serial)}", words=said)])


def _in(unit: str, days: str) -> str:
    return days if unit == "days" else f"{days} / {DAYS_IN[unit]}"


def _on_one_clock(form: Form, names: Sequence[str]) -> list[str]:
    """Times of day count only if every column has them. Otherwise a death on the day of surgery could precede it."""
    timed = [name for name in names if name and form.has_times(name)]
    by_day = timed if len(timed) < len([name for name in names if name]) else []
    return [f"INT({column(name)})" if name in by_day else name and column(name) for name in names]
