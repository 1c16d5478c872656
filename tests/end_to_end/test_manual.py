import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_and_anchor_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("models/bundles/**/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):]+)\)", prose(page))]
    assert links
    broken = [(page, link) for page, link in links if not leads_somewhere(page, link)]
    assert [f"{page.relative_to(ROOT)}: {link}" for page, link in broken] == []


def test_the_reference_of_commands_is_current():
    script = runpy.run_path(str(ROOT / "scripts/command_reference.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["page"](), "Renew it: python scripts/command_reference.py"
