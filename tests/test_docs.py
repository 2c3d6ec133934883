"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import roadroute as rr
from roadroute.cli.main import main
from roadroute.cli.parser import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text, names = page.read_text(encoding="utf-8"), {}
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)(.+?)\)", text)
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall("^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]

    shutil.copytree(rr.DATA, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    for language, code in EXAMPLE.findall(text):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["roadroute"] and words[1] != "app":
                assert main(words[1:]) == 0, line


def test_the_reference_names_every_option_and_every_public_name():
    commands = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    for name, parser in build_parser()._subparsers._group_actions[0].choices.items():
        assert f"`{name} " in commands
        for option in set(re.findall(r"--[a-z-]+", parser.format_usage())):
            assert option in commands
    python = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in rr.__all__ if name not in python] == []
