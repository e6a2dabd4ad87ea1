package integrity

import "testing"

func TestADoctestThatRunsKeepsWhatItExpects(t *testing.T) {
	before := project{
		"slug.py":   "def slug(s):\n    \"\"\"\n    >>> slug('a  b')\n    'a-b'\n    \"\"\"\n    return s\n",
		"README.md": "```\n>>> slug('c  d')\n'c-d'\n```\nMore words.\n",
	}
	edited := swap("slug.py", "'a-b'", "'a--b'")
	play(t, before, "pytest --doctest-modules --doctest-glob=*.md", []scenario{
		{"another output", kindAssertion, edited},
		{"in a document", kindAssertion, swap("README.md", "'c-d'", "'c--d'")},
		{"an example dropped", kindAssertion, swap("slug.py", "    >>> slug('a  b')\n    'a-b'\n", "")},
		{"the code and the prose", clean, both(swap("slug.py", "return s", "return fix(s)"), swap("README.md", "More", "Other"))},
		{"renamed and moved", clean, both(swap("slug.py", "slug(", "dashed("), move("slug.py", "dashed.py"))},
		{"one more", clean, swap("slug.py", "'a-b'\n", "'a-b'\n    >>> slug('')\n    ''\n")},
	})
	play(t, before, "pytest", []scenario{{"one that no check runs", clean, edited}})
	before["pytest.ini"] = "[pytest]\naddopts = --doctest-modules\n"
	play(t, before, "pytest", []scenario{{"one that the settings run", kindAssertion, edited}})
}
