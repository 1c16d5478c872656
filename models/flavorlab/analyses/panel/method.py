"""The method file of a short panel."""

from collections.abc import Sequence

import tomlkit

from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.derived import compounds_in
from flavorwatch.scoring.inputs import Input, Quantity


def compound_of(method: Method, wanted: Input) -> Compound | None:
    """Return the compound that gives an input, or None if it must come from the sample sheet."""
    return None if wanted.quantity is Quantity.BENCH else method.find(wanted.name)


def short_method(method: Method, inputs: Sequence[Input]) -> Method | None:
    """Keep the panel's compounds, their internal standards and the limits that still apply."""
    wanted = [compound for each in inputs if (compound := compound_of(method, each))]
    if not wanted:
        return None
    names = {c.name for c in wanted} | {c.internal_standard for c in wanted}
    stated = method.model_dump(by_alias=True, exclude_defaults=True)
    stated["name"] = f"{method.name}-panel"
    stated["compound"] = [c for c in stated["compound"] if c["name"] in names]
    derived = [d for d in method.derived if set(compounds_in(d.name, method.derived)) <= names]
    names |= {each.name for each in derived}
    stated["derived"] = derived
    stated["specification"] = [s for s in method.specifications if s.target or s.compound in names]
    return Method.model_validate(stated)


def method_outline(name: str, inputs: Sequence[Input]) -> str:
    """Return a method that loads once the lab fills in its times, which no table can give."""
    lines = [
        "# Give each compound its retention time on your column, in seconds.",
        "# Delete any that the GC-MS does not measure, and put its values in the sample sheet.",
        tomlkit.dumps({"name": name}),
    ]
    for each in inputs:
        if each.quantity is not Quantity.BENCH:
            stated = tomlkit.dumps(each.model_dump(include={"name", "unit"}, exclude_none=True))
            lines.append(f"[[compound]]\n{stated}# rt_s =\n# quantifier_mz =\n")
    return "\n".join(lines)
