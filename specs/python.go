package specs

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// python takes loose test files for a project only at the root: further down they belong to the one above.
func (p project) python(isRoot bool) Part {
	requirements := slices.DeleteFunc([]string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt", "test-requirements.txt"},
		func(name string) bool { return !p.has(name) })
	manifests := append([]string{"pyproject.toml", "setup.py", "Pipfile", "pytest.ini"}, requirements...)
	if !p.has(manifests...) && !isRoot {
		return Part{}
	}
	settings := p.read(append(manifests, "setup.cfg", "tox.ini")...)
	test := p.pythonTests(settings)
	if !p.has(manifests...) && test == "" {
		return Part{}
	}
	part, run := Part{name: "python", Stack: "Python", tools: pythonTools}, ""
	switch {
	case p.has("uv.lock"):
		part.Stack, part.Setup, run = "Python (uv)", "uv sync --locked"+provided(p.testExtras() != "", " --all-extras"), "uv run "
	case p.has("poetry.lock") || strings.Contains(settings, "[tool.poetry"):
		part.Stack, part.Setup, run = "Python (Poetry)", "poetry install --no-interaction", "poetry run "
	case p.has("pdm.lock"):
		part.Stack, part.Setup, run = "Python (PDM)", "pdm sync", "pdm run "
	case p.has("Pipfile"):
		part.Stack, part.Setup, run = "Python (Pipenv)", "pipenv install --dev", "pipenv run "
	}
	manager, _, _ := strings.Cut(run, " ")
	own := p.virtualEnvironment()
	usesOwn := manager != "" && own != "" && !isInstalled(manager) // the lock file is for other people's machines
	if manager == "" {
		part.Setup = p.pipSetup(requirements, test == "pytest")
		run = provided(part.Setup != "", "PATH=.venv/bin:$PATH ") // in place, where no setup runs, there may be no .venv
	} else if usesOwn {
		part.Stack, part.Setup, run = "Python", "", "PATH="+own+"/bin:$PATH "
	}
	if manager == "" || usesOwn {
		test = strings.Replace(test, "pytest", "python3 -m pytest", 1)
	}
	part.Test = provided(test != "", run+test)
	lint := p.pythonLint(settings)
	if linter, _, _ := strings.Cut(lint, " "); lint != "" && (!usesOwn || p.has(own+"/bin/"+linter) || isInstalled(linter)) {
		part.Lint = run + lint
	}
	return part
}

func (p project) pythonLint(settings string) string {
	if p.has("ruff.toml", ".ruff.toml") || strings.Contains(settings, "[tool.ruff") {
		return "ruff check ."
	}
	return provided(p.has(".flake8") || strings.Contains(settings, "[flake8]"), "flake8 --extend-exclude .venv")
}

// VirtualEnvironment names the Python environment that the user has made in a folder, or is "".
func VirtualEnvironment(dir string) string { return projectAt(dir).virtualEnvironment() }

func (p project) virtualEnvironment() string {
	for _, name := range []string{".venv", "venv", ".env", "env"} {
		if p.has(name + "/pyvenv.cfg") {
			return name
		}
	}
	return ""
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (p project) pythonTests(settings string) string {
	if p.has("pytest.ini", "conftest.py", "tests/conftest.py") || strings.Contains(settings, "pytest") {
		return "pytest"
	}
	if p.has("manage.py") {
		return "python3 manage.py test"
	}
	for _, folder := range []string{"tests", "test", "."} {
		entries, _ := os.ReadDir(filepath.Join(p.dir, folder))
		var files []string
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, "_test.py") || (strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py")) {
				files = append(files, filepath.Join(folder, name))
			}
		}
		// unittest would pass over a test written for pytest without a word.
		needsPytest := func(file string) bool {
			source := p.read(file)
			return !strings.HasPrefix(filepath.Base(file), "test_") || !strings.Contains(source, "TestCase") ||
				strings.Contains(source, "pytest") || strings.Contains(source, "\ndef test")
		}
		switch {
		case slices.ContainsFunc(files, needsPytest):
			return "pytest"
		case len(files) > 0:
			return "python3 -m unittest discover" + provided(!p.has(folder+"/__init__.py") && folder != ".", " -s "+folder)
		}
	}
	return ""
}

// pipSetup gives the workspace an environment of its own, so that the config also works in a fresh clone.
func (p project) pipSetup(requirements []string, pytest bool) string {
	var wanted []string
	for _, file := range requirements {
		wanted = append(wanted, "-r "+file)
	}
	if pyproject := p.read("pyproject.toml"); p.has("setup.py") || strings.Contains(pyproject, "[project]") || strings.Contains(pyproject, "[build-system]") {
		wanted = append(wanted, "-e "+cmp.Or(provided(p.testExtras() != "", "'.["+p.testExtras()+"]'"), "."))
	}
	return provided(wanted != nil, "python3 -m venv .venv && .venv/bin/pip install -q "+strings.Join(wanted, " ")+provided(pytest, " pytest"))
}

func (p project) testExtras() string {
	_, table, _ := strings.Cut(p.read("pyproject.toml"), "[project.optional-dependencies]")
	table, _, _ = strings.Cut(table, "\n[")
	var extras []string
	for _, match := range regexp.MustCompile(`(?m)^(dev|tests?|testing) *=`).FindAllStringSubmatch(table, -1) {
		extras = append(extras, match[1])
	}
	return strings.Join(extras, ",")
}
