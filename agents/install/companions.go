package install

import "slices"

// companion is a hook on another event, which comes and goes with the chat hook.
type companion struct {
	kind           hookKind
	event, matcher string
	timeout        int    // in the chat's own unit
	job            string // for doctor to say what is missing
}

var (
	// The hour leaves it time to run a project's checks.
	atStop    = companion{kind: stopHook, event: "Stop", timeout: 3600, job: "keeps a scored loop going"}
	atFailure = companion{kind: failureHook, event: "PostToolUseFailure", matcher: "Bash", timeout: 10, job: "records failed commands"}
)

func atStart(timeout int) companion {
	return companion{kind: startHook, event: "SessionStart", timeout: timeout, job: "gives a new chat your memory"}
}

// on returns the file as the hook of this kind sees it.
func (h hookFile) on(kind hookKind) hookFile {
	for _, c := range h.companions {
		if c.kind == kind {
			h.event, h.matcher, h.timeout = c.event, c.matcher, c.timeout
		}
	}
	return h
}

// family lists a hook and its companions, in the order in which they are added.
func (h hookFile) family(kind hookKind) []hookKind {
	kinds := []hookKind{kind}
	if kind == chatHook {
		for _, c := range h.companions {
			kinds = append(kinds, c.kind)
		}
	}
	return kinds
}

// withAll is with, for the whole family. It also names the hooks that were missing.
func (h hookFile) withAll(source string, existed bool, kind hookKind) (_ string, added []hookKind, _ error) {
	for _, each := range h.family(kind) {
		edited, err := h.on(each).with(source, existed, each)
		if err != nil {
			return source, nil, err
		}
		if edited != source {
			added = append(added, each)
		}
		source, existed = edited, true
	}
	return source, added, nil
}

// withoutAll undoes withAll, in reverse order so that each hook finds the file as it left it.
func (h hookFile) withoutAll(source string, kind hookKind) (_ string, dropped []hookKind, _ error) {
	for _, each := range slices.Backward(h.family(kind)) {
		if source == "" {
			break
		}
		edited, err := h.on(each).without(source, each)
		if err != nil {
			return source, nil, err
		}
		if edited != source {
			dropped = slices.Insert(dropped, 0, each)
		}
		source = edited
	}
	return source, dropped, nil
}
