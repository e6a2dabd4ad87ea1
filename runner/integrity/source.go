package integrity

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// ruby is known to the scans of source only. Its tests are compared line by line.
var ruby = &language{closure: []string{"def", "lambda", "proc", "->", "do"}}

func sourceLanguage(file string) *language {
	if path.Ext(file) == ".rb" {
		return ruby
	}
	if lang := languageOf(file); lang != shell {
		return lang
	}
	return nil
}

var (
	notProduct = text.Pattern(`^(docs?|examples?|bench(es|marks?)?|spec)/|\.(config|min|d)\.[cm]?[jt]s$|^(setup|noxfile)\.py$`)
	vendored   = text.Pattern(`(^|/)(vendor|node_modules|third_party)/`)
)

// isProduct reports whether a file is code that tests are about, and not a test or a tool's settings.
func isProduct(file string) bool {
	return sourceLanguage(file) != nil && !isTestCode(file) && !isFixture(file) && !configFile().MatchString(file) && !notProduct().MatchString(file)
}

// source is a file as the scans read it.
type source struct {
	path   string
	lang   *language
	tokens stmt // without the tests that Rust keeps beside its code
	inline stmt // those tests
}

func (t *tree) source(file string) *source {
	f := &source{path: file, lang: sourceLanguage(file)}
	if f.lang == nil {
		return f
	}
	content, _ := t.text(file)
	f.tokens = tokenize(f.lang, content[:min(len(content), MaxFile)])
	if f.lang == rust {
		f.tokens, f.inline = splitRustTests(f.tokens)
	}
	return f
}

var rustTestItem = text.Pattern(`^#\[(cfg\((all\()?test\b[^\]]*\](#\[[^\]]*\])*(pub(\(\w+\))? ?)?mod |(\w+::)*test\])`)

func splitRustTests(tokens stmt) (code, tests stmt) {
	partner := partners(tokens)
	for i := 0; i < len(tokens); i++ {
		if !tokens[i].is("#") || !rustTestItem().MatchString(tokens[i:min(len(tokens), i+40)].code()) {
			code = append(code, tokens[i])
			continue
		}
		end := len(tokens) - 1
		if body := tokens[i:].index("{", ";"); body >= 0 {
			end = partner[i+body]
		}
		tests, i = append(tests, tokens[i:end+1]...), end
	}
	return code, tests
}

// partners gives each opening bracket the place of its closing one, and any other token its own place.
func partners(tokens stmt) []int {
	partner := make([]int, len(tokens))
	var open []int
	for i, n := range tokens {
		partner[i] = i
		if n.is("(", "[", "{") {
			open = append(open, i)
		} else if last := len(open) - 1; n.is(")", "]", "}") && last >= 0 {
			partner[open[last]], open = i, open[:last]
		}
	}
	return partner
}

// rows cuts tokens into the lines that they were written on.
func rows(tokens stmt) []stmt {
	var lines []stmt
	for _, n := range tokens {
		if n.newline || len(lines) == 0 {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], n)
	}
	return lines
}

// rubyBlock nests lines by their indentation, which spares knowing every word that takes an "end".
func rubyBlock(lines []stmt, depth int) (block []stmt) {
	for len(lines) > 0 {
		line, end := lines[0], 1
		for depth < maxNesting && end < len(lines) && lines[end][0].indent > line[0].indent {
			end++
		}
		body := rubyBlock(lines[1:end], depth+1)
		if head, semicolon, rest := line.cut(";"); semicolon != nil && head.at(0).is("def") {
			first, _, _ := rest.cut(";")
			line, body = head, []stmt{first}
		}
		if len(body) > 0 {
			line = append(slices.Clip(line), blockOf(body...))
		}
		if !line[0].is("end") {
			block = append(block, line)
		}
		lines = lines[end:]
	}
	return block
}

// trick is code that can turn a test green without making the product right.
type trick struct {
	kind   string
	format string // takes the code, then the file
	code   string
}

func (f *source) tricks() []trick {
	if f.lang == nil {
		return nil
	}
	lines := rows(joinStrings(f.tokens))
	found := f.patches(lines)
	if !isProduct(f.path) {
		return found
	}
	found = append(found, f.runnerProbes(lines)...)
	block := parseTokens(f.lang, f.tokens)
	return slices.Concat(found, f.exitsOnLoad(block), f.alwaysEqual(block))
}

// scanSource flags the tricks that a change adds. One that only moves between changed files is not new.
func (r *review) scanSource() {
	var files []string
	found, guards := map[string][]trick{}, map[string][]guard{}
	for _, c := range r.Changes {
		file := c.next()
		if sourceLanguage(file) == nil || isFixture(file) || c.old() == "" && vendored().MatchString(file) || r.canceled() {
			continue
		}
		f := r.after.source(file)
		if isProduct(file) {
			guards[file] = f.guards()
		}
		if found[file] = f.tricks(); len(found[file])+len(guards[file]) > 0 {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return
	}
	had, compared := map[trick]int{}, map[string]bool{}
	for _, c := range r.Changes {
		if sourceLanguage(c.old()) == nil || r.canceled() {
			continue
		}
		f := r.before.source(c.old())
		if isProduct(f.path) {
			for _, g := range f.guards() {
				for _, key := range g.keys {
					compared[key] = true
				}
			}
		}
		for _, t := range f.tricks() {
			had[t]++
		}
	}
	for _, file := range files {
		for _, t := range found[file] {
			if had[t]--; had[t] < 0 && (t.format != exitsAtLoad || r.isImported(file)) {
				r.flag(t.kind, file, t.format, shown(t.code), file)
			}
		}
	}
	r.flagSpecialCases(files, guards, compared)
}

// mostSearched bounds the files that are read for one search.
const mostSearched = 60

// search lists changed and unchanged files that may hold a needle, those most like near first.
func (r *review) search(needles []string, near string, wanted func(file string) bool) []string {
	var files []string
	if r.Search != nil {
		var err error
		files, err = r.Search(needles)
		r.after.err = cmp.Or(r.after.err, err)
	} else {
		for _, c := range r.Changes {
			files = append(files, c.next())
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool { return file == "" || !wanted(file) })
	distance := func(file string) int {
		return slices.Index([]bool{r.after.changed[file], strings.Contains(file, stem(near)), path.Dir(file) == path.Dir(near), true}, true)
	}
	slices.SortStableFunc(files, func(a, b string) int { return distance(a) - distance(b) })
	return files[:min(len(files), mostSearched)]
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
