import ast
import doctest
import inspect
import pathlib
import re

import pnsim
from support import SOURCE, InScratchFolder


class Manual(InScratchFolder):
    def test_examples_print_what_the_page_shows(self):
        page = SOURCE / "docs/guides/python.md"
        text = re.sub("^```.*$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
        examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
        outcome = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
        self.assertEqual(outcome.failed, 0)
        self.assertGreater(outcome.attempted, 25)

    def test_help_shows_each_keyword(self):
        self.assertEqual(inspect.signature(pnsim.run).parameters["confidence"].default, 0.95)
        self.assertIn("most_states: Stop at this many states.", pnsim.Net.reach.__doc__)

    def test_stub_of_the_extension_lists_what_it_defines(self):
        def names_in(stub):
            names = [node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
                     for node in stub.body]
            return {name for name in names if not name.startswith("_")}

        def public(owner):
            return {name for name in vars(owner) if not name.startswith("_")}

        stub = ast.parse((pathlib.Path(pnsim.__file__).parent / "_core.pyi").read_text(encoding="utf-8"))
        self.assertEqual(names_in(stub), public(pnsim._core))
        for node in stub.body:
            if isinstance(node, ast.ClassDef):
                self.assertEqual(names_in(node), public(getattr(pnsim._core, node.name)))
