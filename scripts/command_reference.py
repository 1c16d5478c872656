"""Write docs/reference/commands.md from the commands' own help."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

import flavorlab.cli
import flavorwatch.cli

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "commands.md"
# An option that means the same in this many commands is described once, above them.
SHARED_BY = 3
INTRODUCTION = """\
# Commands

`--help` after any command says more, and `flavorwatch --version` gives the release. Square brackets
mark what may be left out, and `...` what may be repeated. The exit status is 0 when done, 1 when
done but some input was refused, and 2 after a wrong call.

<!-- Written by `python scripts/command_reference.py`. Edit the commands' help, not this page. -->
"""


def commands(group: TyperGroup, prefix: str = "") -> Iterator[tuple[str, TyperCommand]]:
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from commands(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name, command


def options(command: TyperCommand) -> list[TyperOption]:
    return [each for each in command.params if isinstance(each, TyperOption) and not each.hidden]


def spelling(parameter: TyperArgument | TyperOption) -> str:
    """Return a parameter as it is typed, such as `--model NAME...` or `[TABLE]`."""
    choices = parameter.type_descriptor.choices or ()
    value = "|".join(str(getattr(each, "value", each)) for each in choices) or parameter.metavar
    more = "..." * (parameter.multiple or parameter.nargs == -1)
    if isinstance(parameter, TyperArgument):
        value = (value or parameter.name.upper()).strip("[]") + more
        return value if parameter.required else f"[{value}]"
    names = "/".join(parameter.opts + parameter.secondary_opts)
    return names if parameter.is_flag else f"{names} {value or 'VALUE'}{more}"


def option_line(option: TyperOption) -> str:
    # The dots of its spelling already say that it repeats.
    words = re.sub(r" Repeat(s|able)\.", "", option.help or "")
    words = re.sub(r"\s*\[default: (.*)\]", r" Default: \1.", words)
    # A default reason is only the wording of a record.
    has_default = option.default is not None and not option.is_flag and option.name != "reason"
    if has_default and "Default: " not in words:
        words += f" Default: `{getattr(option.default, 'value', option.default)}`."
    return f"- `{spelling(option)}` {words.strip()}"


def command_lines(
    name: str, command: TyperCommand, usual: list[str], shared: list[str]
) -> Iterator[str]:
    arguments = [each for each in command.params if isinstance(each, TyperArgument)]
    required = [each for each in options(command) if each.required]
    usage = " ".join([name, *map(spelling, arguments + required)])
    summary = " ".join(re.split(r"(?<=\.)\s", command.help)[0].split())
    optional = {option_line(each): each for each in options(command) if not each.required}
    also = " ".join(each.opts[0] for line, each in optional.items() if line in shared)
    yield f"- **`{usage}`** {summary}" + f" `[{also}]`" * bool(also)
    yield from (f"  {line}" for line in optional if line not in usual + shared)


def section(program: str, app: typer.Typer) -> str:
    every = dict(commands(typer.main.get_group(app)))
    uses = Counter(
        option_line(each)
        for command in every.values()
        for each in options(command)
        if not each.required
    )
    usual = [line for line, count in uses.items() if count > len(every) / 2]
    shared = [line for line, count in uses.items() if count >= SHARED_BY and line not in usual]
    lists = {
        "Most commands take:": usual,
        "These are named beside the commands that take them:": shared,
        "The commands:": [
            line for name in every for line in command_lines(name, every[name], usual, shared)
        ],
    }
    parts = ("\n".join([title, "", *lines, ""]) for title, lines in lists.items())
    return "\n".join([f"## {program}\n", *parts])


def page() -> str:
    apps = {"flavorwatch": flavorwatch.cli.app, "flavorlab": flavorlab.cli.app}
    return "\n".join([INTRODUCTION, *(section(name, app) for name, app in apps.items())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
