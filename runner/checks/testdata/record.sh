#!/bin/sh
# Records the output of the real tools on small projects. Each NAME.txt holds the exit code on its first line, then the
# report. Needs go, golangci-lint, pytest, pytest-cov, ruff, pyright, mocha, c8 and node on PATH.
out=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tools=$(dirname "$(dirname "$(command -v pytest)")")
modules=$(dirname "$(dirname "$(command -v mocha)")")

# record NAME COMMAND keeps the file $R if the command writes it, and else its stdout.
record() {
	rm -f "$work/report"
	R=$work/report sh -c "$2" >"$work/stdout" 2>/dev/null
	code=$?
	[ -f "$work/report" ] || mv "$work/stdout" "$work/report"
	{ echo $code; cat "$work/report"; } | sed -e "s|$PWD|/repo|g; s|$work|/tmp|g; s|$tools|/usr|g; s|$modules|/node_modules|g" \
		-e "s|$(go env GOROOT)|/go|g; s|hostname=\"[^\"]*\"|hostname=\"host\"|" >"$out/$1.txt"
}

mkdir -p "$work/go/other" "$work/py/src" "$work/py/empty" "$work/js/test"
cd "$work/go" || exit
printf 'module m\n\ngo 1.26\n' >go.mod
printf 'package m\n\nfunc Abs(n int) int {\n\tif n < 0 {\n\t\treturn -n\n\t}\n\treturn n\n}\n' >m.go
printf 'package other\n\nimport "os"\n\nfunc Drop() {\n\tos.Remove("a")\n\tos.Remove("b")\n}\n' >other/other.go
record go-none 'go test -json ./...'
cat >m_test.go <<'END'
package m

import "testing"

func TestOne(t *testing.T)  { _ = Abs(1) }
func TestSkip(t *testing.T) { t.Skip("later") }
END
record go-green 'go test -json ./...'
record go-cover 'go test -coverpkg=./... -coverprofile=$R ./...'
record go-skipped 'go test -json -run Skip ./...'
cat >>m_test.go <<'END'
func TestTable(t *testing.T) {
	t.Run("good", func(t *testing.T) {})
	t.Run("bad", func(t *testing.T) { t.Errorf("got %d, want 3", Abs(2)) })
}
END
record go-red 'go test -json ./...'
record golangci 'golangci-lint run --output.json.path=stdout ./...'
record golangci-clean 'golangci-lint run --output.json.path=stdout .'
printf 'package other\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) { panic("boom") }\nfunc TestC(t *testing.T) { t.Fail() }\n' >other/other_test.go
record go-panic 'go test -json ./...'
printf 'package other\n\nimport ("os"; "testing")\n\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) { os.Exit(3) }\n' >other/other_test.go
record go-exit 'go test -json ./...'
echo 'var _ int = missing' >>other/other.go
record go-unbuilt 'go test -json ./...'
record golangci-unbuilt 'golangci-lint run --output.json.path=stdout ./...'

cd "$work/py" || exit
printf 'import os\nimport sys\n\n\ndef half(n: int) -> int:\n    if n < 0:\n        return "no"\n    n + 1\n    return n // 2\n' >src/calc.py
printf 'ONE = 1\n' >src/one.py
export PYTHONPATH=src
record pytest-none 'pytest -q'
cat >test_calc.py <<'END'
import calc, one, pytest

def test_even(): assert calc.half(4) == 2
def test_one(): assert calc.half(2) == one.ONE
def test_odd(): assert calc.half(3) == 2
@pytest.mark.skip
def test_skip(): pass
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.fixture
def leaky():
    yield
    raise OSError("still open")
def test_leak(leaky): pass
END
record pytest-red 'pytest --tb=short -q'
record pytest-colour 'pytest -v --color=yes'
record pytest-green 'pytest -k "even or one"'
record pytest-skipped 'pytest -q -k "skip or xfail"'
record junit-pytest 'pytest --junitxml=$R'
record coverage-json 'pytest -k "even or one" --cov=src --cov-report=json:$R'
record coverage-branches 'pytest -k "even or one" --cov=src --cov-branch --cov-report=json:$R'
record coverage-lcov 'coverage lcov -o $R'
record ruff 'ruff check --isolated --select F --output-format=json src'
record ruff-clean 'ruff check --isolated --output-format=json src/one.py'
record ruff-missing 'ruff check --isolated --output-format=json gone'
record pyright 'pyright --outputjson src'
record pyright-none 'pyright --outputjson empty'
echo 'def broken(:' >>src/calc.py
echo 'def test_fine(): pass' >test_fine.py
record ruff-syntax 'ruff check --isolated --output-format=json src'
record pyright-syntax 'pyright --outputjson src'
record pytest-uncollected 'pytest -q --tb=short --continue-on-collection-errors'
record junit-uncollected 'pytest --tb=line --continue-on-collection-errors --junitxml=$R'
cat >test_parts.py <<'EOF'
import unittest
class T(unittest.TestCase):
    def test_u(self):
        for i in range(3):
            with self.subTest(i=i):
                self.assertTrue(i==0)
def test_f(subtests):
    for i in range(3):
        with subtests.test("m", i=i):
            assert i==0
def test_ok(): pass
EOF
record pytest-subtests 'pytest -q --tb=no test_parts.py'
rm test_parts.py

cd "$work/js" || exit
printf 'exports.abs = (n) => {\n  if (n < 0) {\n    return -n\n  }\n  return n\n}\n' >abs.js
cat >test/abs.js <<'END'
const { describe, it } = globalThis.it ? globalThis : require('node:test')
const assert = require('assert'), { abs } = require('../abs')
describe('abs', () => {
  it('keeps one', () => assert.equal(abs(1), 1))
  it('is wrong', () => assert.equal(abs(2), 3))
  it.skip('waits', () => {})
})
END
record junit-mocha 'mocha --reporter xunit'
record junit-node 'node --test --test-reporter=junit test/abs.js'
record lcov-c8 'c8 --reporter=lcovonly mocha -f keeps && cp coverage/lcov.info $R'
