"""`truce-mcp` as a real process, through the SDK's own client."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mcp import Client, StdioServerParameters

from narrative.examples import SIMULATED_HOUSEHOLD

ROOT = Path(__file__).parents[2]
# The server, which notes in a file whatever Python opens, makes or binds.
WATCHED = """
import os, sys
from truce_jax.cli import serve
def note(event, args):
    if event == "open" and isinstance(args[0], str | os.PathLike) and args[0] != os.devnull:
        wrote = args[2] & (os.O_WRONLY | os.O_RDWR)
        print("wrote" if wrote else "read", args[0], file=log, flush=True)
    elif event in ("os.mkdir", "socket.bind", "socket.connect"):
        print("wrote", event, args, file=log, flush=True)
log = open(os.environ["NOTES"], "w")
sys.addaudithook(note)
serve.run()
"""
CLAIM = {"kind": "highest", "series": "Tea", "time": "2023"}
DRAFT = "Tea rose from 2020 to 2023. Coffee rose from 2020 to 2023."


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "data").mkdir()
    shutil.copy(SIMULATED_HOUSEHOLD, folder / "home.csv")
    (folder / "drinks.csv").write_text(
        "year,Tea,Coffee\n2020,1,9\n2021,2,7\n2022,4,6\n2023,5,2\n",
    )
    walks = np.random.default_rng(0).normal(size=(24, 1100)).cumsum(axis=0)
    header = ",".join(f"shop{n}" for n in range(1100))
    np.savetxt(folder / "wide.csv", walks, "%.2f", ",", header=header, comments="")
    return folder


def test_every_tool_answers_and_each_file_is_read_once_and_nothing_is_written(folder, tmp_path):
    (home := tmp_path / "home").mkdir()
    places = ["HOME", "TMPDIR", "TRUCE_CACHE_DIR", "JAX_COMPILATION_CACHE_DIR"]
    environment = dict.fromkeys(places, str(home)) | {"NOTES": str(tmp_path / "notes")}
    server = StdioServerParameters(
        command=sys.executable,
        args=["-c", WATCHED, str(folder)],
        env=environment | {"PYTHONPATH": str(ROOT)},
        cwd=home,
    )
    calls = [
        ("inspect", {"path": "home.csv"}, '"label": "activity"'),
        ("overview", {"path": "home.csv", "domain": "adl"}, "On a usual day"),
        ("incidents", {"path": "home.csv", "domain": "adl"}, "20 March"),
        ("describe", {"path": "drinks.csv", "column": "Tea"}, "Tea rose"),
        ("describe", {"path": "wide.csv"}, "offset="),
        ("describe", {"data": [3, 4, 5, 6], "lang": "fr"}, "La série"),
        ("compare", {"path": "drinks.csv"}, "Coffee fell"),
        ("report", {"path": "drinks.csv", "column": "Tea"}, '"previous": 4'),
        ("check", {"path": "drinks.csv", "text": DRAFT}, '"items": [{"number": 2'),
        ("check", {"path": "drinks.csv", "claims": [CLAIM]}, '"verdict": "supported"'),
        ("check", {"path": "../notes", "text": DRAFT}, "that may be read"),
    ]

    async def talk():
        async with Client(server) as client:  # It checks each answer against the tool's schema.
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, given) for name, given, _ in calls]

    tools, results = asyncio.run(talk())
    assert {tool.name for tool in tools} == {name for name, _, _ in calls}
    for tool in tools:
        assert tool.annotations.read_only_hint and "items" in tool.output_schema["properties"]
        assert "path" in tool.input_schema["properties"]
    for (_, _, expected), result in zip(calls, results, strict=True):
        assert expected in result.content[0].text
        assert len(json.dumps(result.model_dump(mode="json"))) <= 8000
    assert results[-1].is_error
    for result in results[:-1]:
        assert json.loads(result.content[0].text) == result.structured_content
    notes = (tmp_path / "notes").read_text().splitlines()
    written = {one for one in notes if one.startswith("wrote")}
    assert written <= {"wrote /proc/self/comm"}  # absl names the process.
    assert os.listdir(home) == []
    read = sorted(Path(one).name for one in notes if str(folder) in one)
    assert read == ["drinks.csv", "home.csv", "wide.csv"]


@pytest.mark.parametrize(
    ("setup", "folders", "message"),
    [
        ("pass", [], "Name the folders"),
        ("pass", ["setup.cfg"], "is not a folder"),
        ("sys.modules['mcp'] = None", ["docs"], "pip install 'truce-jax[mcp]'"),
    ],
)
def test_it_says_why_it_cannot_start(setup, folders, message):
    code = f"import sys; {setup}; from truce_jax.cli import serve; serve.run()"
    command = [sys.executable, "-c", code, *folders]
    result = subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
