import json
import os
import pathlib
import subprocess
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
QUEUE = "pnml/service-cycle.pnml"
REPAIR = "pnml/machine-repair.pn"


def command_line(*arguments):
    """Return the JSON that the program prints."""
    done = subprocess.run([os.environ["PNSIM_PROGRAM"], *arguments, "--json"], capture_output=True, text=True)
    return json.loads(done.stdout)


class InScratchFolder(unittest.TestCase):
    """Each test runs in a new folder, in which pnml/ has the examples."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        os.symlink(SOURCE / "pnml", "pnml")

    def write(self, name, text):
        pathlib.Path(name).write_text(text, encoding="utf-8")
        return name
