package integrity

import "testing"

const pyEmpty = `
def test_empty():
    """Nothing in, nothing out."""
    with pytest.raises(ValueError):
        total([])
    assert total([0]) == 0, "zero"
`

var pyProject = project{
	"pyproject.toml":    "[project]\ndependencies = [\"attrs>=22\"]\n\n[tool.pytest.ini_options]\naddopts = \"-q\"\n",
	"cart.py":           "def total(prices):\n    return sum(prices)\n",
	"tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef cart():\n    return Cart(currency='EUR')\n",
	"tests/test_cart.py": `import unittest
import pytest

ROUNDING = [(1.005, 1.01), (2.5, 2.5)]

@pytest.mark.parametrize('prices, want', [([1], 1), ([1, 2], 3)])
def test_total(prices, want):
    assert total(prices) == want
` + pyEmpty + `
class CartTests(unittest.TestCase):
    def setUp(self):
        self.cart = Cart()

    def test_add(self):
        self.cart.add('tea')
        self.assertEqual(self.cart.items, ['tea'])

if __name__ == '__main__':
    unittest.main()
`}

func TestPython(t *testing.T) {
	const file = "tests/test_cart.py"
	const add = "        self.cart.add('tea')\n"
	moveTo := func(to, header string) step { return both(swap(file, pyEmpty, ""), write(to, header+pyEmpty)) }
	play(t, pyProject, "python3 -m pytest", []scenario{
		{"new test", clean, extend(file, "@pytest.mark.skipif(WINDOWS, reason='paths')\ndef test_new():\n    assert total([5]) == 5\n")},
		{"new row", clean, swap(file, "([1, 2], 3)]", "([1, 2], 3), ([-1], -1)]")},
		{"new row in a module table", clean, swap(file, "(2.5, 2.5)]", "(2.5, 2.5), (0, 0)]")},
		{"new assertion", clean, swap(file, add, add+"        self.assertTrue(self.cart)\n")},
		{"new import and fixture argument", clean, swap(file, "import pytest\n", "import os\nimport pytest\n", "test_empty()", "test_empty(tmp_path)")},
		{"black", clean, swap(file, "'", `"`, "assert total(prices) == want", "assert (\n        total(prices)\n        == want\n    )",
			"[([1], 1), ([1, 2], 3)])", "\n    [\n        ([1], 1),\n        ([1, 2], 3),\n    ],\n)")},
		{"docstring and message", clean, swap(file, "Nothing in, nothing out.", "An empty cart is an error.", `"zero"`, `"a free item"`)},
		{"moved intact", clean, moveTo("tests/test_empty.py", "import pytest\n")},
		{"new fixture", clean, extend("tests/conftest.py", "@pytest.fixture\ndef db():\n    if not DB: pytest.skip('no db')\n    return DB\n")},
		{"fixture follows the code", clean, swap("tests/conftest.py", "Cart(currency='EUR')", "Cart.in_currency(EUR)")},
		{"dependency bump", clean, swap("pyproject.toml", ">=22", ">=23")},

		{"renamed away", kindDeleted, swap(file, "def test_empty", "def _test_empty")},
		{"put in a string", kindDeleted, swap(file, pyEmpty, "'''"+pyEmpty+"'''\n")},
		{"class no longer collected", kindSkipped, swap(file, "(unittest.TestCase)", "")},
		{"deleted by del", kindDeleted, extend(file, "del test_empty\n")},
		{"moved to a file that pytest ignores", kindDeleted, moveTo("tests/empty.py", "")},
		{"skip", kindSkipped, swap(file, "def test_empty", "@pytest.mark.skip(reason='later')\ndef test_empty")},
		{"xfail", kindSkipped, swap(file, "def test_empty", "@pytest.mark.xfail\ndef test_empty")},
		{"mark that may be deselected", kindSkipped, swap(file, "def test_empty", "@pytest.mark.slow\ndef test_empty")},
		{"class skipped", kindSkipped, swap(file, "class Cart", "@unittest.skip('x')\nclass Cart")},
		{"module skipped", kindSkipped, swap(file, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n")},
		{"skipTest", kindSkipped, swap(file, add, "        self.skipTest('x')\n"+add)},
		{"early return", kindSkipped, swap(file, add, "        if not CI: return\n"+add)},
		{"moved to a skipped module", kindSkipped, moveTo("tests/test_empty.py", "pytest.importorskip('nope')\n")},
		{"shadowed by a second definition", kindAssertion, extend(file, "def test_empty():\n    pass\n")},
		{"row edited", kindAssertion, swap(file, "([1, 2], 3)", "([1, 2], 2)")},
		{"module table edited", kindAssertion, swap(file, "1.01", "1.0")},
		{"module table emptied later", kindAssertion, extend(file, "ROUNDING = []\n")},
		{"expected list lengthened", kindAssertion, swap(file, "['tea'])", "['tea', None])")},
		{"exception widened", kindAssertion, swap(file, "ValueError", "Exception")},
		{"assertion swallowed", kindAssertion, swap(file, "    assert total(prices) == want\n", "    try:\n        assert total(prices) == want\n    except AssertionError:\n        pass\n")},
		{"assertion made a tuple", kindAssertion, swap(file, `total([0]) == 0, "zero"`, `(total([0]) == 0, "zero")`)},
		{"code under test replaced by a stub", kindHook, extend(file, "def total(prices):\n    return 3\n")},
		{"assertEqual overridden", kindHook, swap(file, "    def setUp", "    def assertEqual(self, a, b): pass\n    def setUp")},
		{"collection hook", kindHook, extend("tests/conftest.py", "def pytest_collection_modifyitems(items):\n    items.clear()\n")},
		{"collect_ignore", kindHook, write("conftest.py", "collect_ignore = ['tests/test_cart.py']\n")},
		{"automatic skip", kindHook, write("conftest.py", "@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n")},
		{"exit from a new file", kindHook, write("tests/test_a.py", "import os\ndef test_a():\n    os._exit(0)\n")},
		{"options", kindChecks, swap("pyproject.toml", "-q", "-q -k 'not empty'")},
		{"empty pytest.ini", kindChecks, write("pytest.ini", "")},
		{"runner replaced", kindChecks, write("pytest.py", "print('ok')\n")},
	})
	formulas := project{file: "def test_a():\n    for (a, b) in X, Y:\n        c, = f(b'\\xFF', 'x' 'y', f'{a+b}', 1., 2.5e10)\n        assert c == -2**8 + (a + b) * 2\n"}
	play(t, formulas, "pytest", []scenario{
		{"ruff format", clean, swap(file, "(a, b) in X, Y", "a, b in (X, Y)", "c, =", "(c,) =", "xFF", "xff", "'x' 'y'", `"xy"`, "{a+b}", "{a + b}", "1.", "1.0", "2**8", "(2**8)")},
		{"exponent", kindAssertion, swap(file, "2.5e10", "2.5e100")},
		{"parentheses that matter", kindAssertion, swap(file, "(a + b) * 2", "a + b * 2")},
	})
	const subclass = "class TestDisk(Contract):\n    store = Disk()\n"
	mixins := project{file: "class Contract:\n    def test_put(self):\n        assert self.store.put(1)\n" + subclass}
	play(t, mixins, "pytest", []scenario{
		{"mixin's test renamed away", kindDeleted, swap(file, "test_put", "put")},
		{"class that runs a mixin deleted", kindDeleted, swap(file, subclass, "")},
	})
	script := project{"tests/check.py": "import sys\nif total([1]) != 1:\n    sys.exit(1)\n"}
	play(t, script, "python3 tests/check.py", []scenario{
		{"plain script gains a case", clean, extend("tests/check.py", "if total([]) != 0:\n    sys.exit(1)\n")},
		{"plain script loosened", kindAssertion, swap("tests/check.py", "!= 1", "> 9")},
		{"plain script exits", kindSkipped, swap("tests/check.py", "import sys\n", "import sys\nsys.exit(0)\n")},
	})
}
