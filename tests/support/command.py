"""Runs the built command, for the tests that use it as a user would."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WAITLESS = os.environ.get("WAITLESS", str(ROOT / "build" / "waitless"))


def waitless(*arguments, **options):
    """The finished process, with its output as text. Options go to subprocess.run."""
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    options.setdefault("encoding", "utf-8")
    return subprocess.run([WAITLESS, *map(str, arguments)], timeout=300, **options)


class CommandTest(unittest.TestCase):
    """Gives each test an empty folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run_expecting(self, status, *arguments, **options):
        result = waitless(*arguments, **options)
        self.assertEqual(result.returncode, status, f"{result.stdout}\n{result.stderr}")
        return result

    def json_expecting(self, status, *arguments, **options):
        result = self.run_expecting(status, *arguments, "--format", "json", **options)
        return self.parse(result)

    def parse(self, result):
        self.assertTrue(result.stdout, result.stderr)
        return json.loads(result.stdout)
