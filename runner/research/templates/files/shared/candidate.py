"""Runs a solution in a child process, so that it cannot print a score, exit early or patch its judge."""
import json
import os
import runpy
import subprocess
import sys


def call(path, function, calls):
    """Returns what the function gives for each list of arguments. Both must be JSON values."""
    return ask([__file__, path, function], calls)


def ask(script, question):
    """Runs a script that calls serve, and returns its answer."""
    child = subprocess.run([sys.executable, "-B", *script], input=json.dumps(question), stdout=subprocess.PIPE, text=True)
    if child.returncode != 0 or not child.stdout:
        sys.exit(f"the solution gave no answer (exit code {child.returncode})")
    return json.loads(child.stdout, parse_constant=lambda name: sys.exit(f"the solution answered {name}"))


def serve(answer):
    """The child's side. Whatever the solution prints goes to stderr."""
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    json.dump(answer(json.load(sys.stdin)), channel)
    channel.close()


if __name__ == "__main__":
    def results(calls):
        function = runpy.run_path(sys.argv[1])[sys.argv[2]]
        return [function(*arguments) for arguments in calls]

    serve(results)
