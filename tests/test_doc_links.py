"""Whatever points at a page of the docs leads somewhere."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "tests/README.md"]
SOURCE_FOLDERS = ("bench", "clients", "deploy", "engine", "protos", "services", "tests")
SOURCE_SUFFIXES = {"", ".go", ".html", ".java", ".js", ".lua", ".proto", ".py", ".ts", ".yml"}


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The headings as GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_to_a_file_and_a_heading():
    known = {page: anchors(page) for page in PAGES}
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or (anchor and anchor not in known.get(target, ())):
            broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert links
    assert broken == []


def test_every_page_that_the_source_names_exists():
    files = [ROOT / "Makefile", ROOT / "docker-compose.yml"] + [
        file
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.suffix in SOURCE_SUFFIXES and "node_modules" not in file.parts and file.is_file()
    ]
    named = [
        (str(file.relative_to(ROOT)), page)
        for file in files
        for page in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(encoding="utf-8", errors="replace"))
    ]
    assert named
    assert [(file, page) for file, page in named if not (ROOT / page).exists()] == []
