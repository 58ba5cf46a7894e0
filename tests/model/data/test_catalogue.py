import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from olfgui.model.data.catalogue import Entry, catalogue, load_public
from olfgui.model.data.demo import demo_panel
from olfgui.model.data.overview import sparsity
from olfgui.model.errors import InputError
from olfgui.model.progress import Cancelled

CONTENT = b"sample,sweet,sour\n" + b"".join(b"s%d,%d.5,2\n" % (i, i % 7) for i in range(4000))
ENTRY = Entry(
    "tiny",
    "Tiny",
    "Simulated",
    "None",
    "o/r/c",
    "tiny",
    {"t.csv": hashlib.sha256(CONTENT).hexdigest()},
)


@pytest.fixture
def server(monkeypatch):
    """A server on loopback that sends `body` but promises CONTENT's length."""
    monkeypatch.setenv("OLFGUI_DATA", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests.append(self.path)
            self.send_response(self.server.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(self.server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.status, running.body = [], 200, CONTENT
        running.url = f"http://127.0.0.1:{running.server_port}"
        thread = threading.Thread(target=running.serve_forever, args=[0.01])
        thread.start()
        yield running
        running.shutdown()
        thread.join()


def cached_files(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_a_download_is_checked_cached_and_credited(server):
    assert not ENTRY.at_hand()
    for _ in range(2):
        dataset = load_public(ENTRY, server=server.url)
    assert server.requests == ["/o/r/c/t.csv"] and ENTRY.at_hand()
    assert dataset.profiles.values.shape == (4000, 2)
    assert (dataset.name, dataset.source.credit) == ("tiny", "Simulated")


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, CONTENT[:20_000], "could not be downloaded"),
        (404, CONTENT, "could not be downloaded"),
        (200, CONTENT.replace(b"sour", b"soup"), "checksum differs"),
    ],
    ids=["broken off", "not found", "wrong hash"],
)
def test_a_bad_transfer_leaves_nothing_and_the_next_works(
    server, private_home, status, body, cause
):
    server.status, server.body = status, body
    with pytest.raises(InputError, match=cause):
        ENTRY.fetch(server=server.url)
    assert cached_files(private_home) == []
    server.status, server.body = 200, CONTENT
    assert (ENTRY.fetch(server=server.url) / "t.csv").read_bytes() == CONTENT


def test_a_download_can_be_cancelled(server, private_home):
    def cancel(fraction, activity):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        ENTRY.fetch(cancel, server.url)
    assert cached_files(private_home) == []


def test_a_damaged_cache_is_replaced(server):
    path = ENTRY.fetch(server=server.url) / "t.csv"
    path.write_bytes(b"damaged")
    ENTRY.fetch(server=server.url)
    assert path.read_bytes() == CONTENT


def test_the_local_folder_comes_first_and_a_changed_copy_is_noted(server, tmp_path, monkeypatch):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "t.csv").write_bytes(CONTENT.replace(b"sour", b"soup"))
    monkeypatch.setenv("OLFGUI_DATA", str(tmp_path))
    dataset = load_public(ENTRY, server=server.url)
    assert server.requests == [] and dataset.ratings.descriptors == ("sweet", "soup")
    assert "differs from the published" in str(dataset.problems[-1])


@pytest.mark.parametrize("name", catalogue())
def test_the_listed_hashes_are_those_of_the_real_files(real_data, name):
    entry = catalogue()[name]
    for file, sha256 in entry.files.items():
        assert hashlib.sha256((real_data / entry.folder / file).read_bytes()).hexdigest() == sha256


def test_the_atlas_is_the_papers_set(atlas):
    profiles = atlas.profiles
    assert profiles.values.shape == (144, 146) and len(set(profiles.identities)) == 138
    assert sparsity(profiles.values).overall == pytest.approx(0.2656, abs=5e-5)
    assert profiles.values.mean() == pytest.approx(3.23, abs=5e-3)
    everything = load_public(replace(catalogue()["dravnieks"], single_molecules=False))
    assert len(everything.profiles.samples) == 160


def test_the_demo_is_marked_and_repeatable():
    assert demo_panel().source.demo
    np.testing.assert_array_equal(demo_panel().ratings.values, demo_panel().ratings.values)
