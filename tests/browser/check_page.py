"""The HTML page in a browser, for `make test-browser`. Screenshots go to build/screenshots.

Arguments go to unittest, so `-k search` runs only the tests with that in their names."""
import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    folder = str(Path(__file__).parent)
    unittest.main(None, argv=["check_page", "discover", folder, "*_checks.py", *sys.argv[1:]])
