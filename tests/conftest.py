import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared")
    return folder


@pytest.fixture
def hiero(tmp_path):
    """Run a command in the test's own folder and return the finished process.

    With `fails=True` it must end in one clear error, without a traceback.
    """

    def run(*arguments, stdin="", fails=False, cwd=tmp_path):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        command = [sys.executable, "-m", "hiero", *map(str, arguments)]
        done = subprocess.run(command, input=data, cwd=cwd, capture_output=True, check=False)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode in ((1, 2) if fails else (0,)), done.stderr
        return done

    return run


@pytest.fixture
def write(tmp_path):
    """Save lines in the test's own folder, and return the file's path."""

    def write(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write
