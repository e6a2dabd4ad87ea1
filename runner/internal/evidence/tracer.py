# Notes each function of the workspace that is called, as "FIRST LAST FILE", and each module that is loaded, as "0 0 FILE".
# loopgate puts a line above this one that sets ROOT and LOG.


def start(root, log):
    import dis
    import inspect
    import os
    import sys
    import threading

    root, here, seen = os.path.realpath(root) + os.sep, os.path.dirname(log), {}

    def note(file, first, last):
        file = os.path.realpath(file)
        if file.startswith(root):
            out = os.open(log, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
            os.write(out, b"%d %d %s\n" % (first, last, os.fsencode(file[len(root):])))
            os.close(out)

    def called(frame, event, _):
        code = frame.f_code
        if event != "call" or id(code) in seen:
            return
        seen[id(code)] = code
        if code.co_flags & inspect.CO_OPTIMIZED and (code.co_name == "<lambda>" or code.co_name[0] != "<"):
            note(code.co_filename, code.co_firstlineno, max([line or 0 for _, line in dis.findlinestarts(code)] + [0]))
        else:
            note(code.co_filename, 0, 0)

    if getattr(sys.getprofile(), "log", None) == log:
        return
    called.log = log
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str):
            note(file, 0, 0)
    # A Python that the test starts loads this file too.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), here]))
    threading.setprofile(called)
    sys.setprofile(called)


start(ROOT, LOG)
