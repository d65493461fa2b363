"""Downloads, from a hub of our own on this machine."""

import hashlib
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download
from huggingface_hub.utils import _http
from tiny import make_model, make_tokenizer, talk

import infotalk
from infotalk.errors import ModelError
from infotalk.models.neural import causal
from infotalk.models.neural import hub as downloads

COMMIT = "c0ffee" + "0" * 34


class Handler(BaseHTTPRequestHandler):
    """Serves the server's `folder`. A request for a file named in its `faults` gets that (status, error code)."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        file = self.server.folder / self.path.rpartition("/")[2]
        usual = (200, "") if "/resolve/" in self.path and file.is_file() else (404, "EntryNotFound")
        status, code = self.server.faults.get(file.name, usual)
        if status is None:
            return  # the connection is dropped
        body = file.read_bytes() if status == 200 else b""
        self.send_response(status)
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(body).hexdigest(), "X-Error-Code": code}
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny_model, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.faults, server.requests = Path(tiny_model()[0]), {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(_http.time, "sleep", lambda seconds: None)  # between retries
        yield server
        server.shutdown()


def score(model="someone/toy"):
    """As in a new process."""
    causal._load_network.cache_clear()
    causal.shared_tokenizer.cache_clear()
    return infotalk.score(talk(1, 3), model=model).utterances["bits_context"].tolist()


@pytest.mark.parametrize("shard_size", ["1GB", "40KB"])
def test_a_model_downloads_once_and_then_asks_nothing(hub, tiny_model, tmp_path, shard_size):
    _, model, tokenizer = tiny_model()
    hub.folder, hub.faults = tmp_path / "served", {"added_tokens.json": (404, "")}  # as a mirror answers
    model.save_pretrained(hub.folder, max_shard_size=shard_size)
    tokenizer.save_pretrained(hub.folder)
    downloaded = score()
    assert any("model.safetensors" in path for path in hub.requests)
    hub.requests.clear()
    assert score() == score(f"someone/toy@{COMMIT}") == downloaded == score(hub.folder)
    assert hub.requests == []


def test_a_vocabulary_that_another_program_cached_still_gets_its_settings(hub, tmp_path):
    hub.folder = tmp_path / "served"
    make_model(hub.folder, tokenizer=make_tokenizer(bos_token="<s>"))
    hf_hub_download("someone/toy", "tokenizer.json")
    assert score() == score(hub.folder)


def test_a_wrong_revision_is_named_even_if_a_mirror_does_not_say_what_it_lacks(hub):
    hub.faults["config.json"] = (404, "")
    with pytest.raises(ModelError, match="no revision 'v9'"):
        score("someone/toy@v9")


@pytest.mark.parametrize(
    ("file", "fault", "message"),
    [
        ("config.json", (404, "RepoNotFound"), "Check the spelling"),
        ("config.json", (404, "RevisionNotFound"), "has no revision"),
        ("config.json", (404, "EntryNotFound"), "not in the format"),
        ("config.json", (403, "GatedRepo"), "gated"),
        *(
            (file, *row)
            for file in ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")
            for row in [((429, ""), "limiting"), ((503, ""), "out of order"), ((None, ""), "cannot be reached")]
        ),
    ],
)
def test_a_failed_download_says_why_and_is_taken_up_again(hub, file, fault, message):
    hub.faults[file] = fault
    with pytest.raises(ModelError, match=message) as raised:
        score()
    assert ("spelling" in str(raised.value)) == ("spelling" in message)
    if file != "config.json":
        hub.faults.clear()
        assert score() == score(hub.folder)


def test_a_download_is_counted_in_our_own_progress(hub, monkeypatch, capfd):
    shares = []
    monkeypatch.setattr(downloads, "progress", lambda description, total: nullcontext(shares.append))
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 4096)
    downloads.fetch("someone/toy", None, "model.safetensors")
    assert len(shares) > 1 and sum(shares) == pytest.approx(1)
    assert "%" not in capfd.readouterr().err
