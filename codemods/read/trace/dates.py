"""The time zone of each way to write a date, since a DAG's schedule takes its zone from `start_date`."""

from collections.abc import Callable
from typing import Any

from codemods.facts.pipeline import LOCAL, NAIVE, UTC, zone_of_text
from codemods.read.trace.code import Invocation, truth
from codemods.read.trace.containers import Made
from codemods.read.trace.values import External, Opaque, When, Zone, is_constant

_UTC_NAMES = {
    *("datetime.timezone.utc", "datetime.UTC", "pendulum.UTC", "pendulum.tz.UTC", "pytz.utc", "pytz.UTC"),
    *("dateutil.tz.UTC", "airflow.utils.timezone.utc", "airflow.sdk.timezone.utc"),
}
_SAME_ZONE = {"add", "subtract", "start_of", "end_of", "at", "on", "next", "previous", "set", "replace"}


def _zone(value: Any, default: str | None) -> str | None:
    if value is None:
        return default
    if type(value) is Zone:
        return value.name
    if type(value) is External:
        return UTC if value.dotted in _UTC_NAMES else {"airflow.settings.TIMEZONE": NAIVE}.get(value.dotted)
    if isinstance(value, str) and is_constant(value):
        return UTC if value.upper() == UTC else str(value)
    return None


def _dated(position: int, keyword: str, default: str) -> Callable[[Invocation], Any]:
    return lambda call: When(_zone(call.given(position, keyword), default))


def _strptime(call: Invocation) -> When:
    pattern = call.given(1, "format")
    return When(NAIVE if is_constant(pattern) and "%z" not in str(pattern) else None)


def _from_format(call: Invocation) -> When:
    pattern = call.given(1, "fmt")
    has_no_zone = is_constant(pattern) and "z" not in str(pattern).lower()
    return When(_zone(call.given(2, "tz"), UTC) if has_no_zone else None)


def _combine(call: Invocation) -> When:
    time = call.given(1, "time")
    plain = type(time) is Made and len(time.arguments) < 5 and truth(time.keywords.value("tzinfo")) is False
    return When(_zone(call.given(2, "tzinfo"), NAIVE if plain else None))


def _instance(call: Invocation) -> When:
    zone = getattr(call.given(0, "dt"), "zone", None)
    return When(_zone(call.given(1, "tz"), UTC) if zone == NAIVE else zone)


def _named_zone(call: Invocation) -> Zone:
    return Zone(_zone(call.given(0, "name", call.keywords.value("key")), None))


_AIRFLOW: dict[str, Callable[[Invocation], Any]] = {
    "datetime": _dated(7, "tzinfo", NAIVE),
    "utcnow": lambda call: When(UTC),
    "parse": lambda call: When(
        zone_of_text(call.given(0, "string"), _zone(call.given(1, "timezone"), NAIVE))
    ),
    "make_aware": _dated(1, "timezone", NAIVE),
}
FUNCTIONS: dict[str, Callable[[Invocation], Any]] = {
    "datetime.datetime": _dated(7, "tzinfo", NAIVE),
    "datetime.datetime.now": _dated(0, "tz", NAIVE),
    "datetime.datetime.fromtimestamp": _dated(1, "tz", NAIVE),
    "datetime.datetime.today": lambda call: When(NAIVE),
    "datetime.datetime.utcnow": lambda call: When(NAIVE),
    "datetime.datetime.strptime": _strptime,
    "datetime.datetime.combine": _combine,
    "datetime.datetime.fromisoformat": lambda call: When(zone_of_text(call.given(0, ""), NAIVE)),
    "dateutil.parser.parse": lambda call: When(zone_of_text(call.given(0, "timestr"), NAIVE)),
    "pendulum.datetime": _dated(7, "tz", UTC),
    "pendulum.DateTime": _dated(7, "tzinfo", NAIVE),
    "pendulum.naive": lambda call: When(NAIVE),
    "pendulum.instance": _instance,
    "pendulum.from_timestamp": _dated(1, "tz", UTC),
    "pendulum.from_format": _from_format,
    "dateutil.tz.tzutc": lambda call: Zone(UTC),
    "pendulum.parse": lambda call: When(zone_of_text(call.given(0, "text"), _zone(call.given(1, "tz"), UTC))),
    **{f"pendulum.{name}": _dated(0, "tz", LOCAL) for name in ("now", "today", "yesterday", "tomorrow")},
    "airflow.utils.dates.days_ago": lambda call: When(UTC),
    **{f"airflow.utils.timezone.{name}": make for name, make in _AIRFLOW.items()},
    **{f"airflow.sdk.timezone.{name}": make for name, make in _AIRFLOW.items()},
    **dict.fromkeys(
        (
            *("pendulum.timezone", "pendulum.Timezone", "pendulum.tz.timezone", "pendulum.tz.Timezone"),
            *("pendulum.tz.timezone.Timezone", "zoneinfo.ZoneInfo", "pytz.timezone"),
        ),
        _named_zone,
    ),
}


def method(receiver: When | Zone, name: str, call: Invocation) -> Any:
    if isinstance(receiver, Zone):
        return When(receiver.name) if name in ("localize", "convert", "datetime") else Opaque()
    if name in ("in_timezone", "in_tz", "astimezone"):
        return When(_zone(call.given(0, "tz"), LOCAL))
    if name == "time":
        return Made("datetime.time", [], call.keywords)
    if name not in _SAME_ZONE or call.keywords.open:
        return Opaque()
    for keyword in ("tzinfo", "tz"):
        if keyword in call.keywords.entries:
            return When(_zone(call.keywords.value(keyword), NAIVE))
    return receiver
