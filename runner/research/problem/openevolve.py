"""Calls an OpenEvolve evaluator on a program, and prints the result as a benchmark's JSON."""
import argparse
import dataclasses
import faulthandler
import importlib
import json
import numbers
import os
import sys
import traceback
import types

CANNOT_START = 127
LONGEST_ARTIFACT = 2000


@dataclasses.dataclass
class EvaluationResult:
    metrics: dict
    artifacts: dict = dataclasses.field(default_factory=dict)

    @classmethod
    def from_dict(cls, metrics):
        return cls(metrics)

    def to_dict(self):
        return self.metrics

    def has_artifacts(self):
        return bool(self.artifacts)


def load(file):
    """Imports the evaluator. All that it usually wants of OpenEvolve is the class of its result."""
    try:
        importlib.import_module("openevolve.evaluation_result")
    except ImportError:
        for name in "openevolve.evaluation_result", "openevolve":
            sys.modules[name] = types.ModuleType(name)
            sys.modules[name].EvaluationResult = EvaluationResult
        sys.modules["openevolve"].evaluation_result = sys.modules["openevolve.evaluation_result"]
    sys.path.insert(0, os.getcwd())
    return importlib.import_module(os.path.splitext(file)[0])


def stages_of(evaluator, thresholds):
    stages = []
    while thresholds and len(stages) <= min(len(thresholds), 2) and hasattr(evaluator, f"evaluate_stage{len(stages) + 1}"):
        stages.append(getattr(evaluator, f"evaluate_stage{len(stages) + 1}"))
    return stages or [evaluator.evaluate]


def call(stage, program, timeout):
    """Returns a stage's metrics, and prints its artifacts for the next prompt."""
    faulthandler.dump_traceback_later(timeout, exit=True)
    result = stage(os.path.abspath(program))
    if isinstance(result, types.CoroutineType):
        result = importlib.import_module("asyncio").run(result)
    for name, value in (getattr(result, "artifacts", None) or {}).items():
        print(f"{name}: {str(value)[:LONGEST_ARTIFACT]}")
    metrics = getattr(result, "metrics", result)
    if not isinstance(metrics, dict):
        return {"error": f"{stage.__name__} returned no metrics"}
    return {str(name): value.item() if getattr(value, "shape", None) == () else value for name, value in metrics.items()}


def fitness(metrics, left_out):
    """Is combined_score or else the mean of the metrics, as in OpenEvolve."""
    if "combined_score" in metrics:
        return metrics["combined_score"]
    counted = [value for name, value in metrics.items() if name not in left_out] or list(metrics.values())
    return sum(counted) / len(counted)


def measure(stages, thresholds, options):
    metrics, result = {}, {}
    for number, stage in enumerate(stages, 1):
        found = call(stage, options.program, options.timeout)
        error = found.pop("error", None)
        figures = {name: float(value) for name, value in found.items() if isinstance(value, numbers.Real)}
        if found.get("timeout") is True or not figures or (error and not isinstance(error, numbers.Real)):
            return {"score": None, "error": str(error or f"{stage.__name__} gave no score")}
        if "combined_score" in found and "combined_score" not in figures:
            return {"score": None, "error": "combined_score is not a number"}
        metrics.update(figures)
        if number < len(stages) and not fitness(metrics, ()) >= thresholds[number - 1]:
            print(f"Stage {number} scored less than {thresholds[number - 1]}, so the later stages did not run.")
            result["stages_skipped"] = len(stages) - number
            break
    return {"score": fitness(metrics, options.feature), **result, "metrics": metrics}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("evaluator")
    parser.add_argument("program")
    parser.add_argument("--timeout", type=float, default=300)
    parser.add_argument("--cascade", default="")
    parser.add_argument("--feature", action="append", default=[])
    options = parser.parse_args()
    del sys.argv[1:]
    thresholds = [float(figure) for figure in options.cascade.split(",") if figure]
    # Whatever the evaluator or the program prints goes to stderr, so that it is never read as the score.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True, errors="replace")
    try:
        stages = stages_of(load(options.evaluator), thresholds)
    except Exception as error:
        print(f"{options.evaluator} cannot be loaded by {sys.executable}: {error!r}")
        return CANNOT_START
    try:
        result = measure(stages, thresholds, options)
    except BaseException:
        traceback.print_exc()
        return 1
    sys.stdout.flush()
    print(json.dumps(result), file=channel, flush=True)
    return 0


os._exit(main())  # an evaluator may leave a thread behind that runs a program for ever
