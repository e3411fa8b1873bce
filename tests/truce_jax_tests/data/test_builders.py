"""The builders and their download, against a loopback server that holds made-up files."""

import functools
import hashlib
import http.server
import json
import subprocess
import sys
import threading
import types

import pytest

from narrative.errors import InputError
from truce_jax.data import builders, download


def rows(name):
    return {
        f"{name}/{index}": {
            "series": [index - 1, *range(11)],
            "annotations": [["Rises."], ["s'élève"], [""]],
            "meta": {"label": {"labels": index}},
        }
        for index in (2, 0, 1)
    }


@pytest.fixture
def server(tmp_path, monkeypatch):
    folder, requests = tmp_path / "served", []
    folder.mkdir()
    for name in download.SHA256:
        content = json.dumps(rows(name)).encode()
        (folder / name).write_bytes(content)
        monkeypatch.setitem(download.SHA256, name, hashlib.sha256(content).hexdigest())

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "BASE_URL", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("TRUCE_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.delenv("TRUCE_DATA_DIR", raising=False)
        yield types.SimpleNamespace(folder=folder, requests=requests, httpd=httpd)
        httpd.shutdown()


def assert_is_the_served_set(corpus):
    assert [e.id for e in corpus.validation] == [f"pilot13finalval.json/{i}" for i in range(3)]
    first = corpus.test[0]
    assert first.series.tolist() == [-1, *range(11)]
    assert (first.captions, first.label) == (("Rises.", "s'élève", ""), 0)


def test_files_are_downloaded_once_and_quietly(server, capfd):
    assert_is_the_served_set(download.load("synth"))
    assert_is_the_served_set(download.load("synth"))
    assert sorted(server.requests) == [f"/pilot13final{s}.json" for s in ("test", "train", "val")]
    assert capfd.readouterr().out == ""


def test_a_download_with_other_bytes_is_refused_and_not_kept(server, tmp_path):
    (server.folder / "pilot13finaltrain.json").write_text("<html>Please sign in</html>")
    with pytest.raises(InputError, match=r"pilot13finaltrain\.json.*SHA-256"):
        download.load("synth")
    assert not list((tmp_path / "cache").rglob("*.json"))


def test_without_a_network_the_error_says_which_files_to_put_where(server):
    server.httpd.shutdown()
    server.httpd.server_close()
    with pytest.raises(InputError) as error:
        download.load("stock")
    assert all(word in str(error.value) for word in (*download.SHA256, "TRUCE_DATA_DIR"))


@pytest.mark.skipif(sys.platform != "linux", reason="array_record is only installed on Linux")
@pytest.mark.parametrize("builder_class", [builders.TruceStock, builders.TruceSynth])
def test_a_builder_gives_the_same_rows(server, tmp_path, builder_class):
    builder = builder_class(data_dir=tmp_path / "tfds", file_format="array_record")
    builder.download_and_prepare(
        download_config=builders.tfds.download.DownloadConfig(try_download_gcs=False)
    )
    built = sorted(builder.as_data_source("validation"), key=lambda row: row["id"])
    for row, example in zip(built, download.load(builder.SOURCE).validation, strict=True):
        assert (row["id"].decode(), row["label"]) == (example.id, example.label)
        assert row["series"].tolist() == example.series.tolist()
        assert tuple(text.decode() for text in row["captions"]) == example.captions


def test_a_damaged_cache_is_made_again(server, tmp_path):
    download.load("synth")
    next((tmp_path / "cache").rglob("pilot*train.json")).write_bytes(b"damaged")
    assert_is_the_served_set(download.load("synth"))


def test_a_local_folder_is_checked_every_time_and_nothing_is_downloaded(server, monkeypatch):
    monkeypatch.setenv("TRUCE_DATA_DIR", str(server.folder))
    assert_is_the_served_set(download.load("synth"))
    path = server.folder / "pilot13finalval.json"
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match=r"pilot13finalval\.json: the file is damaged"):
        download.load("synth")
    path.unlink()
    with pytest.raises(InputError, match=r"pilot13finalval\.json: .* without this file"):
        download.load("synth")
    assert server.requests == []


def test_a_cache_that_cannot_be_written_is_done_without(server, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert_is_the_served_set(download.load("synth"))


OFFLINE_LOAD = """
import json, os, sys

def forbid_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(1)

sys.addaudithook(forbid_network)
if sys.argv[1] == "missing":
    sys.modules["array_record"] = None
from truce_jax.data import download
corpus = download.load("stock")
test = [[e.id, e.series.tolist(), e.captions] for e in corpus.test]
print(json.dumps([len(corpus.train), len(corpus.validation), test]))
"""


def test_the_real_files_load_in_racing_processes_with_no_network_and_without_array_record(
    shared_data, tmp_path, monkeypatch
):
    monkeypatch.setenv("TRUCE_DATA_DIR", str(shared_data / "truce"))
    monkeypatch.setenv("TRUCE_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-c", OFFLINE_LOAD]
    processes = [
        subprocess.Popen([*command, array_record], stdout=subprocess.PIPE)
        for array_record in ("installed", "installed", "missing")
    ]
    source = json.loads((shared_data / "truce" / "pilot16btest.json").read_text())
    expected = [[key, row["series"], row["annotations"]] for key, row in sorted(source.items())]
    for process in processes:
        assert json.loads(process.communicate()[0]) == [1520, 190, expected]
