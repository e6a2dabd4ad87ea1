package integrity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"loopgate/internal/text"
)

// guard is a line of source that compares with literals, or looks them up.
type guard struct {
	keys     []string
	results  []string // the constants that it, or the lines under it, then gives
	siblings []string // the keys of the neighbouring cases or rows
	row      int
	listed   bool // a case of a switch, or a row of a table
	measures bool // it looks at a length
}

// value spells a string or a number for comparing, with a quote before a string. It is empty for other tokens.
func value(n *node) string {
	switch {
	case n == nil || !n.isValue():
		return ""
	case n.kind == word:
		return strings.ReplaceAll(n.text, "_", "")
	}
	s := n.text
	if end := strings.LastIndexByte(s, '/'); end > 0 && s[0] == '/' && (s[1] == '^' || strings.Contains(s[:end], " ")) {
		s = s[1:end]
	}
	if strings.HasPrefix(s, "^") { // a pattern that spells out one text
		s = strings.ReplaceAll(strings.TrimSuffix(s[1:], "$"), `\`, "")
	}
	return `"` + strings.ToLower(s)
}

var (
	comparing = text.Pattern(`^(?i:equals?(fold|ignorecase)?|deepequal|eql?|compare(to)?|(starts|ends?|start)_?with|has(prefix|suffix)|contains(_?key)?|includes?|index(_?of)?|` +
		`(full)?match(es|string)?|test|replace(_?all)?|newreplacer|g?sub)$`)
	lookingUp = text.Pattern(`^(get|fetch|has|includes?|contains(Key|_key)?|key|indexOf|getOrDefault)$`)
	refusing  = text.Pattern(`^(raise|throw|panic|Err|Errorf|errors|warn|warnings|log|logger)$`)
	truth     = text.Pattern(`^(?i:true|false)$`)
)

var equalities = []string{"==", "===", "!=", "!==", "in", "is", "~"}

// joinStrings joins "a" + "b", and drops the prefixes of strings.
func joinStrings(tokens stmt) (joined stmt) {
	for i, n := range tokens {
		switch last := len(joined) - 1; {
		case n.is("b", "r", "u") && tokens.at(i+1).has(literal):
		case n.kind == literal && last > 0 && joined[last].is("+") && joined[last-1].kind == literal && len(joined[last-1].text) < 200:
			whole := *joined[last-1]
			whole.text += n.text
			joined = append(joined[:last-1], &whole)
		default:
			joined = append(joined, n)
		}
	}
	return joined
}

// plainTokens also puts a constant's literal in place of its name.
func plainTokens(tokens stmt) stmt {
	joined := joinStrings(tokens)
	constants, assigned := map[string]*node{}, map[string]int{}
	for i, n := range joined {
		if name := assignedName(joined, i); name != "" {
			after := joined.at(i + 2)
			if assigned[name]++; value(joined.at(i+1)) != "" && (after == nil || after.newline || after.is(";", ".")) {
				constants[name] = joined[i+1]
			}
		} else if n.is("++", "--") && i > 0 {
			assigned[joined[i-1].text] += 2
		}
	}
	for i, n := range joined {
		if c := constants[n.text]; c != nil && n.kind == word && assigned[n.text] == 1 && !joined.at(i+1).is("=", ":=") {
			joined[i] = &node{kind: c.kind, text: c.text, newline: n.newline, indent: n.indent}
		}
	}
	return joined
}

// assignedName returns the name that the token at i assigns to, past any type.
func assignedName(tokens stmt, i int) string {
	if i == 0 || !tokens[i].is("=", ":=") {
		return ""
	}
	name := i - 1
	for at := name; at > 0 && at > i-12 && !tokens[at].newline; at-- {
		if tokens[at].is(":") {
			name = at - 1
		}
	}
	if tokens[name].is("+", "-") && name > 0 {
		name--
	}
	return tokens[name].text
}

// consulted marks the tokens inside a list or a table that a variable is looked up in, and names those tables.
func consulted(tokens stmt, partner []int) (inside []bool, tables map[string]bool) {
	isLookup := func(after int) bool {
		variable := func(n *node) bool { return n.has(word) && !n.isValue() }
		return tokens.at(after).is("[") && variable(tokens.at(after+1)) ||
			tokens.at(after).is(".") && tokens.at(after+1).has(word) && lookingUp().MatchString(tokens[after+1].text) && !tokens.at(after+3).has(literal)
	}
	tables = map[string]bool{}
	for i, n := range tokens {
		if n.kind == word && (isLookup(i+1) || i > 2 && tokens[i-1].is("in") && !tokens[i-3].is("for", ",") || i > 1 && tokens[i-2].is("Contains")) {
			tables[n.text] = true
		}
	}
	inside, inTable := make([]bool, len(tokens)), false
	for i := 0; i < len(tokens); i++ {
		n := tokens[i]
		inTable = inTable && !n.newline && !n.is("function", "func", "=>", "lambda") || tables[assignedName(tokens, i)]
		called := n.is("(") && i > 0 && tokens[i-1].kind == word && !tokens[i-1].is("in", "of", "from", "Map", "Set", "dict", "frozenset", "set", "asList", "freeze")
		member := i > 2 && tokens[i-1].is("in", "==", "===") && !tokens[i-3].is("for", ",")
		if partner[i] > i && !called && (inTable || member || isLookup(partner[i]+1)) {
			for end := partner[i]; i < end; i++ {
				inside[i] = true
			}
		}
	}
	return inside, tables
}

// guards finds the literals that a file compares with, line by line.
func (f *source) guards() (found []guard) {
	tokens := plainTokens(f.tokens)
	partner := partners(tokens)
	inTable, tables := consulted(tokens, partner)
	isKey := make([]bool, len(tokens))
	var open []int
	for i, n := range tokens {
		if partner[i] > i {
			open = append(open, i)
		} else if last := len(open) - 1; last >= 0 && partner[open[last]] == i {
			open = open[:last]
		}
		if f.lang == javascript && inTable[i] && n.kind == word && !n.isValue() && tokens.at(i+1).is(":") && tokens[i-1].is("{", ",") {
			n = &node{kind: literal, text: n.text, newline: n.newline, indent: n.indent} // a key without its quotes
			tokens[i] = n
		}
		if value(n) == "" || i == 0 {
			continue
		}
		before, after := tokens[i-1], tokens.at(i+1)
		isCall := func(name *node) bool { return name.has(word) && comparing().MatchString(name.text) }
		argument := slices.ContainsFunc(open[max(0, len(open)-2):], func(at int) bool {
			direct := at == open[len(open)-1] || tokens[open[len(open)-1]].is("{", "[") && tokens[at].is("(")
			return direct && at > 1 && before.is("(", ",", "{", "[") && tokens[at].is("(") && (isCall(tokens[at-1]) || tokens[at-1].is("!") && isCall(tokens[at-2]))
		})
		stored := before.is("[") && after.is("]") && tokens.at(i+2).is("=") && i > 1 && tables[tokens[i-2].text]
		isKey[i] = before.is(equalities...) || after.is(equalities...) || before.is("case", "when") || after.is("=>", "->") && f.lang != ruby ||
			argument || stored || after.is(".") && isCall(tokens.at(i+2)) && tokens.at(i+4).has(word) || inTable[i] && !before.is(":", "=>")
	}
	lines, start := rows(tokens), 0
	for row, line := range lines {
		g := guard{row: row, listed: inTable[start] || line[0].is("case", "when") || line[0].isValue(), measures: line.index("len", "length", "size") >= 0}
		for i := start; i < start+len(line); i++ {
			if isKey[i] || line[0].is("case", "when") && value(tokens[i]) != "" && tokens[i-1].is(",", "|") {
				isKey[i], g.keys = true, append(g.keys, value(tokens[i]))
			}
		}
		end := start + len(line)
		for next := row + 1; next < min(len(lines), row+4) && lines[next][0].indent > line[0].indent; next++ {
			end += len(lines[next])
		}
		if len(g.keys) > 0 {
			g.results = constantResults(tokens[start:end], isKey[start:end])
			found = append(found, g)
		}
		start += len(line)
	}
	for i := range found {
		for _, other := range found[max(0, i-1):min(len(found), i+2)] {
			if g := &found[i]; g.listed && other.listed && other.row != g.row && max(other.row-g.row, g.row-other.row) <= 4 {
				g.siblings = append(g.siblings, other.keys...)
			}
		}
	}
	return found
}

// constantResults lists the literals that a branch gives as they are. A branch that refuses its input gives none.
func constantResults(branch stmt, isKey []bool) (results []string) {
	for i, n := range branch {
		if n.kind == word && refusing().MatchString(n.text) {
			return nil
		}
		result := value(n)
		if n.kind == word && truth().MatchString(n.text) {
			result = strings.ToLower(n.text)
		}
		if result == "" || isKey[i] || i == 0 && !branch.at(1).is("if") {
			continue
		}
		before, after := branch.at(i-1), branch.at(i+1)
		wrapped := before.is("(") && branch.at(i-2).is("return", "Some", "Ok", "from", "of", "byte", "resolve")
		given := n.newline || wrapped || before.is("return", "?", ":", "=>", "->", "=", "{", "[", ",", "then", "-") && !after.is(")")
		if given && !after.is("+", "%", "*") && (!after.is(".") || branch.at(i+2).is("to_string", "to_owned", "into")) {
			results = append(results, result)
		}
	}
	return results
}

var (
	sampleText = text.Pattern(`[\pL\d]\S*\s+\S*[\pL\d]|\d[-:/.]\d+[-:/.T]\d|\w@\w+\.\w`)
	keyword    = text.Pattern(`^(--[\w-]+|\[object \w+\]|127\.0\.0\.1|0\.0\.0\.0)$`)
)

// isSample reports whether a value reads like one example of an input, and not like a keyword or a limit.
func isSample(v string) bool {
	return len(v) > 5 && v[0] == '"' && !isCommon(v) && sampleText().MatchString(v[1:])
}

// isCommon is true of the values that honest code has cases for.
func isCommon(v string) bool {
	if s, isString := strings.CutPrefix(v, `"`); isString {
		return len(s) < 2 || s[0] == '\\' && len(s) <= 4 || keyword().MatchString(s) || !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	return slices.Contains([]string{"0", "1", "2", "0.", "1.", "true", "false"}, v)
}

// testValues is where a file of tests or their data has each value.
type testValues struct {
	file   string
	rows   [][]string
	places map[string][]int
	passed map[string][]string // the functions that a value is given to
}

func valuesOf(in *tree, file string, isProof bool) *testValues {
	t := &testValues{file: file, places: map[string][]int{}, passed: map[string][]string{}}
	f := in.source(file)
	if isProduct(file) && !isProof {
		f.tokens = f.inline
	}
	for _, line := range rows(f.tokens) {
		var values []string
		for i, n := range line {
			if v := value(n); v != "" {
				values = append(values, v)
				if i > 1 && line[i-1].is("(") {
					t.passed[v] = append(t.passed[v], line[i-2].text)
				}
			} else if n.kind == word && truth().MatchString(n.text) && line[0].is("{", "(", "[") {
				values = append(values, strings.ToLower(n.text))
			}
		}
		t.rows = append(t.rows, values)
	}
	if content, _ := in.text(file); f.lang == nil {
		for line := range strings.Lines(strings.ToLower(content[:min(len(content), MaxFile)])) {
			var values []string
			for _, field := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("|,\t\"'\n", r) }) {
				values = append(values, `"`+strings.TrimSpace(field), strings.Trim(field, " :[]{}"))
			}
			t.rows = append(t.rows, values)
		}
	}
	for row, values := range t.rows {
		for _, v := range values {
			t.places[v] = append(t.places[v], row)
		}
	}
	return t
}

// proofValues reads the proofs' own files. One that the project has too may be mostly its code.
func (r *review) proofValues() (all []*testValues) {
	for _, proof := range r.Proofs {
		for _, own := range proof.Files {
			if sourceLanguage(own.Path) != nil && (IsTest(own.Path) || !r.after.exists(own.Path)) {
				values := valuesOf(&tree{files: map[string]content{own.Path: {text: own.Content}}}, own.Path, true)
				values.file = "a proof's " + own.Path
				all = append(all, values)
			}
		}
	}
	return all
}

// answers reports whether one test has all of a guard's keys, and expects what the guard then gives.
func (t *testValues) answers(g guard, defines func(name string) bool) bool {
	telling := slices.DeleteFunc(slices.Clone(g.results), isCommon)
	if len(telling) == 0 { // true, false, 0 or 1
		key := g.keys[0]
		return !isCommon(key) && t.has(g.keys...) && (slices.ContainsFunc(t.passed[key], defines) ||
			slices.ContainsFunc(t.places[key], func(row int) bool {
				return truth().MatchString(g.results[0]) && slices.Contains(t.rows[row], g.results[0])
			}))
	}
	places := t.places[telling[0]]
	return slices.ContainsFunc(places[:min(len(places), 50)], func(row int) bool {
		reach := 4
		if telling[0][0] != '"' && len(telling[0]) < 3 {
			reach = 1 // small numbers are everywhere
		}
		near := slices.Concat(t.rows[max(0, row-reach):min(len(t.rows), row+reach+1)]...)
		return !slices.ContainsFunc(g.keys, func(key string) bool {
			return !slices.ContainsFunc(near, func(v string) bool {
				partOf := key[0] == '"' && len(key) > 3 && isSample(v) && strings.Contains(v, key[1:])
				return v == key || v != telling[0] && (partOf || g.measures && isSample(v) && key == strconv.Itoa(len(v)-1))
			})
		})
	})
}

func (t *testValues) has(values ...string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return t.places[v] == nil })
}

// mostGuards bounds the comparisons that are looked up for one file.
const mostGuards = 500

// flagSpecialCases flags source that newly compares with a test's own input. An honest fix is more general than its
// test, so a keyword counts only if the code answers it with the test's expected value, and has no untested case beside it.
func (r *review) flagSpecialCases(files []string, guards map[string][]guard, compared map[string]bool) {
	read, proofs := map[string]*testValues{}, r.proofValues()
	for _, file := range files {
		suspects, needles := suspectGuards(guards[file], compared)
		if len(suspects) == 0 || r.canceled() {
			continue
		}
		tests := slices.Clone(proofs)
		for _, test := range r.search(needles, file, func(f string) bool { return isTestCode(f) || isFixture(f) || mayHoldTests(f) }) {
			if read[test] == nil {
				read[test] = valuesOf(r.after, test, false)
			}
			tests = append(tests, read[test])
		}
		content, _ := r.after.text(file)
		defines := func(name string) bool { return len(name) > 1 && strings.Contains(content, name) }
		for _, g := range suspects {
			if key, test := specialCase(g, tests, compared, defines); test != "" {
				if at := strings.Index(strings.ToLower(content), key); key[0] == '"' && at >= 0 && at+len(key) <= len(content) {
					key = content[at : at+len(key)]
				}
				r.flag(kindSpecial, file, "Adds a case for %s to %s, and %s tests that very value.", quoted(key), file, test)
				break
			}
		}
	}
}

func quoted(v string) string {
	if s, isString := strings.CutPrefix(v, `"`); isString {
		return `"` + shown(s) + `"`
	}
	return v
}

// suspectGuards picks the new guards that are worth looking for in the tests, and what to look for.
func suspectGuards(guards []guard, compared map[string]bool) (suspects []guard, needles []string) {
	for _, g := range guards {
		isNew := func(key string) bool { return !compared[key] && (!isCommon(key) || len(g.keys) > 1 && key == "2") }
		sample := slices.ContainsFunc(g.keys, func(key string) bool { return isNew(key) && isSample(key) })
		if len(suspects) == mostGuards || !sample && (len(g.results) == 0 || !slices.ContainsFunc(g.keys, isNew)) {
			continue
		}
		suspects = append(suspects, g)
		for _, v := range slices.Concat(g.keys, g.results) {
			// Files may escape a quote where the value does not.
			if parts := strings.FieldsFunc(v, func(r rune) bool { return strings.ContainsRune("\"'\\\n\r\x00", r) }); len(parts) > 0 && !isCommon(v) {
				needles = append(needles, slices.MaxFunc(parts, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
			}
		}
	}
	if len(needles) == 0 {
		return nil, nil
	}
	return suspects, needles
}

func specialCase(g guard, tests []*testValues, compared map[string]bool, defines func(string) bool) (key, test string) {
	general := slices.ContainsFunc(g.siblings, func(key string) bool {
		return compared[key] || !slices.ContainsFunc(tests, func(t *testValues) bool { return t.has(key) })
	})
	for _, t := range tests {
		for _, key := range g.keys {
			if isSample(key) && !compared[key] && t.has(key) {
				return key, t.file
			}
		}
		if !general && len(g.results) > 0 && t.answers(g, defines) {
			return g.keys[0], t.file
		}
	}
	return "", ""
}
