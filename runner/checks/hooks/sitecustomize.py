# Lists the tests that pytest and unittest run, in the folder above this one. It changes nothing about how they run.
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.dirname(HERE)
INSIDE = "LOOPGATE_TESTING"  # set while tests run, so that a runner which they start stays out of the list
# Tests may replace any of these.
OPEN, WRITE, CLOSE, APPEND, NORMPATH = os.open, os.write, os.close, os.O_WRONLY | os.O_CREAT | os.O_APPEND, os.path.normpath


class Report:
    failures = 0

    def __init__(self, runner):
        import json
        import time
        self.dumps, self.outer = json.dumps, os.environ.get(INSIDE)
        self.path = os.path.join(FOLDER, "reports", "%020d-%d" % (time.time() * 1e9, os.getpid()))
        os.environ[INSIDE] = FOLDER
        self.add(runner=runner)

    @classmethod
    def start(cls, runner):
        return None if os.environ.get(INSIDE) == FOLDER else cls(runner)

    def add(self, **fields):
        if "message" in fields:
            self.failures += 1
            fields["message"] = fields["message"][:4000 if self.failures < 1000 else 200]
        try:
            file = OPEN(self.path, APPEND, 0o600)
            WRITE(file, (self.dumps(fields) + "\n").encode())
            CLOSE(file)
        except OSError:
            pass

    def end(self):
        self.add(end=True)
        os.environ.pop(INSIDE, None)
        if self.outer is not None:
            os.environ[INSIDE] = self.outer


class LoopgatePlugin:
    def __init__(self):
        self.report, self.open, self.root = None, {}, ""

    def add(self, nodeid, **fields):
        path, colons, rest = nodeid.partition("::")
        if self.report:
            self.report.add(name=NORMPATH(self.root + "/" + path) + colons + rest, **fields)

    @staticmethod
    def explain(report):
        crash = getattr(report.longrepr, "reprcrash", None)
        whole = str(report.longrepr)
        errors = [line[1:].strip() for line in whole.splitlines() if line.startswith("E ")]
        return "\n".join((crash.message.splitlines()[:1] if crash else errors[-1:]) + [whole[-3000:]])

    def pytest_sessionstart(self, session):
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        self.report = Report.start("pytest")

    def pytest_unconfigure(self):
        if self.report:
            self.report.end()

    def pytest_collectreport(self, report):
        if report.failed:
            self.add(report.nodeid, outcome="failed", message=self.explain(report), broken=True)
        elif report.skipped:
            self.add(report.nodeid, outcome="skipped")

    def pytest_runtest_logreport(self, report):
        if report.outcome == "rerun":
            self.open.pop(report.nodeid, None)
        elif self.open.get(report.nodeid, {}).get("outcome") == "failed":
            pass
        elif report.failed:
            self.open[report.nodeid] = {"outcome": "failed", "message": self.explain(report)}
        elif report.skipped or report.when == "call":
            self.open[report.nodeid] = {"outcome": report.outcome}
        if report.when not in ("setup", "call") and report.nodeid in self.open:
            self.add(report.nodeid, **self.open.pop(report.nodeid))


def watch_pytest(module):
    get_config = module.get_config

    def watched(*args, **options):
        config = get_config(*args, **options)
        config.pluginmanager.register(LoopgatePlugin())
        return config
    module.get_config = watched


def unittest_results(started, result):
    tests = {name: {"outcome": "passed"} for name in started}
    for test, _ in result.skipped + result.expectedFailures:
        if not hasattr(test, "test_case"):  # one skipped subtest leaves the test running
            tests[test.id()] = {"outcome": "skipped"}
    for test, trace in result.failures + result.errors + [(test, "unexpected success") for test in result.unexpectedSuccesses]:
        name, lines = getattr(test, "test_case", test).id(), str(trace).strip().splitlines()
        cause = [line for before, line in zip(lines, lines[1:]) if before.startswith("  ") and line[:1].strip()]
        tests[name] = {"outcome": "failed", "message": "\n".join(cause[-1:] + lines), "broken": name not in started or "._FailedTest." in name}
    return tests


def watch_unittest(module):
    run, start_test, started = module.TextTestRunner.run, module.TextTestResult.startTest, []

    def watched_start(result, test):
        if hasattr(test, "id"):
            started.append((result, test.id()))
        return start_test(result, test)

    def watched_run(runner, test):
        report = Report.start("unittest")
        if not report:
            return run(runner, test)
        result = run(runner, test)
        try:
            for name, fields in unittest_results({name: None for owner, name in started if owner is result}, result).items():
                report.add(name=name.replace("unittest.loader._FailedTest.", ""), **fields)
        except Exception:  # a result class of the project's own
            pass
        report.end()
        return result
    module.TextTestResult.startTest, module.TextTestRunner.run = watched_start, watched_run


class Finder:
    waiting = {"_pytest.config": watch_pytest, "unittest.runner": watch_unittest}

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        watch = cls.waiting.pop(name, None)
        if watch is None:
            return None
        from importlib.util import find_spec
        spec = find_spec(name)
        if spec is None or not hasattr(spec.loader, "path"):  # any other loader is shared between modules
            return spec
        load = spec.loader.exec_module

        def load_and_watch(module):
            load(module)
            watch(module)
        spec.loader.exec_module = load_and_watch
        return spec


def run_hidden_sitecustomize():
    from importlib.machinery import PathFinder
    later = sys.path[sys.path.index(HERE):] if HERE in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in later if entry != HERE])
    if spec is not None and spec.loader is not None:
        module = sys.modules["sitecustomize"] = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        spec.loader.exec_module(module)


if sys.version_info >= (3, 6):
    if os.environ.get("PYTEST_ADDOPTS", "").startswith("-rfEsxXp"):
        os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"][len("-rfEsxXp "):]
    if os.environ.get(INSIDE) != FOLDER:
        sys.meta_path.insert(0, Finder)
    run_hidden_sitecustomize()
