# loopgate's import hook: a module of the checkout is loaded from the workspace instead, however it was found.
# loopgate puts a line above this one that sets CHECKOUT, WORKSPACE and SEEN.
import os
import sys


def twin(path):
    """The workspace's path for one in the checkout's own code, or None."""
    path = os.path.realpath(path) + os.sep
    if not path.startswith(CHECKOUT + os.sep) or path.startswith(os.path.dirname(WORKSPACE) + os.sep):
        return None
    name = path[len(CHECKOUT) + 1:]
    if {"site-packages", "dist-packages", ".loops"}.intersection(name.split(os.sep)):
        return None
    for prefix in PREFIXES:
        if path.startswith(prefix):
            return None
    return os.path.normpath(os.path.join(WORKSPACE, name))


def moved(folder):
    to = twin(folder)
    return to if to and os.path.exists(to) else folder


class Finder:
    workspace = WORKSPACE
    asking = set()

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in cls.asking:  # another finder that asks all the others
            return None
        cls.asking.add(name)
        try:
            for finder in list(sys.meta_path):
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    return cls.redirect(name, spec)
        finally:
            cls.asking.discard(name)

    @staticmethod
    def redirect(name, spec):
        if not spec.has_location:
            folders = list(spec.submodule_search_locations or ())
            if any(map(twin, folders)):  # a namespace package
                spec.submodule_search_locations = [moved(folder) for folder in folders]
            return spec
        to = twin(spec.origin)
        if to is None:
            return spec
        if not os.path.exists(to):
            raise ModuleNotFoundError(
                "No module named %r in loopgate's workspace, only in the checkout (%s). If git ignores that file, "
                "have setup build it or list it under copy in .loops/config.yaml" % (name, spec.origin), name=name)
        from importlib.util import spec_from_file_location
        return spec_from_file_location(name, to)


def note_sites():
    """Tells loopgate where this Python finds packages, so that it can look there for copies of the project."""
    sites = "\n".join(entry for entry in sys.path if entry.endswith("-packages"))
    try:
        from binascii import crc32
        note = os.path.join(SEEN, "%x" % crc32(os.fsencode(sites)))
        if not os.path.exists(note):
            with open(note, "wb") as file:
                file.write(os.fsencode(sites))
    except (ImportError, OSError):
        pass


def run_hidden_sitecustomize():
    from importlib.machinery import PathFinder
    here = os.path.dirname(__file__)
    later = sys.path[sys.path.index(here):] if here in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in later if entry != here])
    if spec is not None and spec.loader is not None:
        module = sys.modules["sitecustomize"] = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        spec.loader.exec_module(module)


if sys.version_info >= (3, 6):
    # A Python that lives inside the checkout, as pixi's does, is not the project's code.
    PREFIXES = [os.path.realpath(prefix) + os.sep for prefix in {sys.prefix, sys.base_prefix}]
    PREFIXES = [prefix for prefix in PREFIXES if not (CHECKOUT + os.sep).startswith(prefix)]
    sys.path[:] = [moved(entry) for entry in sys.path]
    if not any(getattr(finder, "workspace", None) == WORKSPACE for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder)
    note_sites()
    if __name__ == "sitecustomize":
        run_hidden_sitecustomize()
