"""Writing a file replaces its content and nothing else about it."""

import os

import pytest

from platform_plugins.files import write_atomically


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "model"
    path.touch(0o600)
    write_atomically(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_atomically(path, "through")
        assert reader.read() == "through"
    assert path.is_fifo()


def test_a_failed_write_keeps_the_old_content_and_leaves_no_draft(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "results.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*results\.json"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
