package install

// stopTimeout, in seconds, leaves the Stop hook time to run a project's checks.
const stopTimeout = 3600

func (h hookFile) atStop() hookFile {
	h.event, h.timeout = "Stop", stopTimeout
	return h
}

// withAll is with, and adds the Stop hook where that goes with the chat hook.
func (h hookFile) withAll(source string, existed bool, kind hookKind) (string, error) {
	source, err := h.with(source, existed, kind)
	if err != nil || kind != chatHook || !h.stops {
		return source, err
	}
	return h.atStop().with(source, true, stopHook)
}

// withoutAll undoes withAll, in reverse order so that the chat hook finds the file as it left it.
func (h hookFile) withoutAll(source string, kind hookKind) (edited string, err error) {
	if kind == chatHook && h.stops {
		if source, err = h.atStop().without(source, stopHook); err != nil || source == "" {
			return source, err
		}
	}
	return h.without(source, kind)
}
