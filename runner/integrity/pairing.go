package integrity

import "slices"

// edit is the test code of one changed file. A side on which it holds none is an empty suite.
type edit struct {
	Change
	before, after *suite
}

// testChange is all changed test code, with each old test paired with what became of it.
type testChange struct {
	*review
	edits   []edit
	became  map[*unit]*unit
	claimed map[*unit]bool
	support map[address][]*unit // helpers and tables after the change

	rewordings map[[2]*suite]*rewording
}

// address finds declarations by place and name, or, with no file, by name alone.
type address struct {
	lang        *language
	file        *suite
	scope, name string
}

// namesakes bounds the declarations tried at one address.
const namesakes = 20

func (r *review) readTests() *testChange {
	t := &testChange{review: r, became: map[*unit]*unit{}, claimed: map[*unit]bool{}, support: map[address][]*unit{}, rewordings: map[[2]*suite]*rewording{}}
	for _, c := range r.Changes {
		if !mayHoldTests(c.old()) && !mayHoldTests(c.next()) || r.canceled() {
			continue
		}
		if c.old() != "" && r.before.load(c.old()).size >= MaxFile {
			if isTestCode(c.old()) {
				r.flag(kindAssertion, c.old(), "%s was %s and is too large to compare.", c.old(), c.verb(c.old()))
			}
			continue
		}
		e := edit{c, r.before.suite(c.old()), r.after.suite(c.next())}
		t.edits = append(t.edits, e)
		for _, u := range e.after.units {
			for _, at := range []address{{u.file.lang, u.file, u.scope.path(), u.name}, {lang: u.file.lang, name: u.name}} {
				if u.role != testCase && len(t.support[at]) < namesakes {
					t.support[at] = append(t.support[at], u)
				}
			}
		}
	}
	t.pair()
	return t
}

func (t *tree) suite(file string) *suite {
	if !mayHoldTests(file) {
		return &suite{path: file}
	}
	source, _ := t.text(file)
	return readSuite(file, source[:min(len(source), MaxFile)])
}

// pair finds each old test again: in its place, then moved intact, then renamed intact, then moved and edited.
func (t *testChange) pair() {
	type trait struct {
		lang              *language
		file, scope, name string
		body              uint64
	}
	for _, pass := range []struct{ place, name, body bool }{
		{true, true, true}, {true, true, false}, {false, true, true}, {false, false, true}, {false, true, false},
	} {
		of := func(u *unit, e edit) trait {
			key := trait{lang: u.file.lang}
			if pass.place {
				key.file, key.scope = e.Path, u.scope.path()
			}
			if pass.name || len(u.body) == 0 {
				key.name = u.name
			}
			if pass.body {
				key.body = blockOf(u.body...).hash
			}
			return key
		}
		free := map[trait][]*unit{}
		for _, e := range t.edits {
			for _, u := range e.after.tests() {
				if !t.claimed[u] {
					free[of(u, e)] = append(free[of(u, e)], u)
				}
			}
		}
		for _, e := range t.edits {
			for _, u := range e.before.tests() {
				if key := of(u, e); t.became[u] == nil && len(free[key]) > 0 {
					next := free[key][0]
					t.became[u], t.claimed[next], free[key] = next, true, free[key][1:]
				}
			}
		}
	}
}

// pairReworded finds the tests that were both renamed and edited, and are as strong as before.
func (t *testChange) pairReworded() {
	for _, e := range t.edits {
		free := slices.DeleteFunc(e.after.tests(), func(u *unit) bool { return t.claimed[u] })
		for _, u := range e.before.tests() {
			if t.became[u] != nil || !holdsAssertion(stmt{blockOf(u.body...)}) {
				continue
			}
			const tried = 5
			if at := slices.IndexFunc(free[:min(len(free), tried)], func(next *unit) bool { return t.asStrong(u, next) }); at >= 0 {
				t.became[u], t.claimed[free[at]] = free[at], true
				free = slices.Delete(free, at, at+1)
			}
		}
	}
}

// successor finds what became of a helper or table: in its own file if it is still there, else wherever it changed least.
func (t *testChange) successor(u *unit, e edit) (*unit, delta) {
	candidates := t.support[address{u.file.lang, e.after, u.scope.path(), u.name}]
	if candidates == nil {
		candidates = t.support[address{lang: u.file.lang, name: u.name}]
	}
	var best *unit
	var least delta
	for _, n := range candidates {
		if d := t.compare(u.body, n.body); best == nil || len(d.lost)+len(d.added) < len(least.lost)+len(least.added) {
			best, least = n, d
		}
	}
	return best, least
}
