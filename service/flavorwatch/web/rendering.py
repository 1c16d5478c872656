"""The templates, and the ways in which they show numbers and times."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from flavorwatch.ledger.outcomes import Result
from flavorwatch.release.control import RULES_IN_WORDS
from flavorwatch.release.specifications import probability_in_words
from flavorwatch.scoring.manifest import CONFIDENCE
from flavorwatch.scoring.prediction import Prediction
from flavorwatch.web.addresses import Links, Page, anchor_of
from flavorwatch.web.badges import compound_badge
from flavorwatch.web.local_time import LocalTime

TEMPLATES, STATIC = Path(__file__).with_name("templates"), Path(__file__).with_name("static")


def number(value: float | None, digits: int = 4) -> str:
    """Return a value to some significant digits, or to the unit if it is larger than they reach."""
    if value is None:
        return ""
    if 10**digits - 0.5 <= abs(value) < 1e12:
        # A narrow space, since a comma is a decimal point to many readers.
        return f"{value:,.0f}".replace(",", "\N{NARROW NO-BREAK SPACE}")
    return f"{value:#.{digits}g}".removesuffix(".") if value else "0"


def digits_of(estimate: Prediction | Result) -> int:
    """Return how many digits a prediction needs for the width of its interval to show."""
    if not estimate.value or estimate.lower is None or estimate.upper is None:
        return 3
    width = estimate.upper - estimate.lower or abs(estimate.value)
    return max(3, math.ceil(math.log10(abs(estimate.value) / width)) + 2)


def percent(share: float) -> str:
    """Return a probability, which rounding must not turn into certainty."""
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def odds_in_words(log_odds: float) -> str:
    """Return a change in a class's log odds as the factor by which its odds rise or fall."""
    factor = math.exp(min(abs(log_odds), math.log(1000)))
    size = "over 999" if factor > 999 else number(factor, 3 if factor < 1.5 else 2)
    return f"{size} times {'higher' if log_odds > 0 else 'lower'}"


def _long_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


class Renderer:
    """Fills in templates. Every value is escaped.

    A server gives its own `links`, and `folders` of templates that extend these. Each page has the
    block `forms`, and includes `account.html` and `notices.html` if there are such.
    """

    def __init__(
        self, local: LocalTime, links: Links | None = None, folders: Sequence[Path] = ()
    ) -> None:
        self.local, self._links = local, links
        self._templates = Environment(
            loader=FileSystemLoader([*folders, TEMPLATES, STATIC]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        self._templates.globals |= {
            "Page": Page,
            "confidence": f"{CONFIDENCE:.0%}",
            "rules": RULES_IN_WORDS,
            "zone": local.zone and local.zone.key,
        }
        self._templates.filters |= {
            "number": number,
            "badge": compound_badge,
            "anchor": anchor_of,
            "odds": odds_in_words,
            "digits": digits_of,
            "percent": percent,
            "probability": probability_in_words,
            "long_date": _long_date,
            "day": local.day,
            "time": self._time,
            "words": lambda name: name.replace("_", " "),
        }

    def render(self, template: str, **values: object) -> str:
        """Return a page."""
        links = self._links or Links.on_disk(template)
        return self._templates.get_template(f"{template}.html").render({"links": links} | values)

    def _time(self, utc: datetime, form: str = "%Y-%m-%d %H:%M %Z") -> str:
        return self.local.of(utc).strftime(form)
