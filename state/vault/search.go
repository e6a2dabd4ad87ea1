package vault

import (
	"cmp"
	"math"
	"math/bits"
	"os"
	"path"
	"slices"
	"strings"

	"loopgate/internal/stem"
	"loopgate/internal/text"
)

const (
	titleWeight    = 3
	longestExcerpt = 200
	// BM25's usual constants: how soon repeats stop counting, and how much length counts against a note.
	saturation, lengthPenalty = 1.2, 0.75
)

// Query is a search.
type Query struct {
	Words   string
	Project Project
	All     bool // look in other projects' notes too
	Limit   int  // 0 for no limit
	// Unfinished lets the last word match any that it begins, for a search as the user types.
	Unfinished bool
	// Whole takes in every folder. It is never for an agent: reflections hold lessons that nobody has approved.
	Whole bool

	begun string // that word
}

// Hit is a note that matched, with its best line.
type Hit struct {
	Path    string  `json:"path"`
	Title   string  `json:"title"`
	Line    int     `json:"line"`
	Excerpt string  `json:"excerpt"`
	Marks   string  `json:"marks"` // of that line; empty if it has none
	Score   float64 `json:"score"`
}

// tally is how a note matched.
type tally struct {
	Hit
	counts []int // by term; nil if none occurs
	length int
}

var searchedFolders = []string{KnowledgeDir, dailyDir, InboxDir, profilesDir}

// Search ranks notes by BM25, best first. With an error, it still gives what could be read.
func (v *Vault) Search(q Query) ([]Hit, error) { return v.search(q, searchedFolders...) }

// Notes lists, without ranking, excerpts or limit, the notes that a search with q's project would look in: Knowledge by name,
// then the daily notes from the newest, but not the index. With an error, it still lists what could be read.
func (v *Vault) Notes(q Query) (hits []Hit, err error) {
	names, err := v.searchable(searchedFolders, q.Whole)
	names = slices.DeleteFunc(names, func(name string) bool { return name == IndexFile })
	hits, readErr := readAll(v, names, func(name, content string) Hit {
		n := parseNote(content)
		seen := func(l line) bool { return !l.blank() && q.Project.sees(l.audience) }
		if !q.All && !q.Project.sees(n.audience) && !slices.ContainsFunc(n.lines, seen) {
			return Hit{}
		}
		return Hit{Path: name, Title: shown(n.topic(name), longestExcerpt), Line: 1}
	})
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Path == "" }), cmp.Or(err, readErr)
}

// searchable names the notes in some folders, the daily ones from the newest. The digest only repeats those.
func (v *Vault) searchable(folders []string, whole bool) (names []string, err error) {
	for _, folder := range folders {
		listed, listErr := v.List(folder)
		if folder == dailyDir {
			slices.Reverse(listed)
		}
		names, err = append(names, listed...), cmp.Or(err, listErr)
	}
	if whole {
		others, listErr := v.elsewhere()
		reflections, reflectionsErr := v.reflections()
		names, err = slices.Concat(names, others, reflections), cmp.Or(err, listErr, reflectionsErr)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == digestFile }), err
}

// elsewhere names the notes that lie in none of the layout's folders.
func (v *Vault) elsewhere() ([]string, error) {
	names, err := v.list(".", 2*deepest)
	return slices.DeleteFunc(names, v.inLayout()), err
}

// inLayout compares the folders themselves, since on macOS "daily" is Daily.
func (v *Vault) inLayout() func(name string) bool {
	known := map[string]bool{}
	return func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		if _, asked := known[top]; !asked {
			known[top] = slices.ContainsFunc(append([]string{ReflectionsDir}, searchedFolders...), func(folder string) bool {
				return strings.EqualFold(top, folder) && sameFolder(v.path(top), v.path(folder))
			})
		}
		return known[top]
	}
}

func sameFolder(a, b string) bool {
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (v *Vault) search(q Query, folders ...string) ([]Hit, error) {
	terms := Terms(q.Words)
	if len(terms) == 0 { // only common words were given, so they are meant
		for word := range words(strings.ToLower(text.Head(q.Words, mostTerms))) {
			terms = append(terms, stem.Of(word))
		}
	}
	if typed := strings.FieldsFunc(strings.ToLower(q.Words), func(r rune) bool { return !isWordRune(r) }); q.Unfinished && len(typed) > 0 {
		q.begun = typed[len(typed)-1]
		terms = append(slices.DeleteFunc(terms, func(term string) bool { return term == stem.Of(q.begun) }), stem.Of(q.begun))
	}
	position := map[string]int{}
	for i, term := range terms {
		position[term] = i
	}
	names, err := v.searchable(folders, q.Whole)
	tallies, readErr := readAll(v, names, func(name, content string) tally { return q.tally(name, parseNote(content), position, len(terms)) })
	hits := rank(tallies, len(terms))
	if q.Limit > 0 {
		hits = hits[:min(len(hits), q.Limit)]
	}
	for i := range hits {
		hit := &hits[i]
		hit.Title, hit.Excerpt, hit.Marks = shown(hit.Title, longestExcerpt), shown(hit.Excerpt, longestExcerpt), text.Line(hit.Marks)
	}
	return hits, cmp.Or(err, readErr)
}

// shown makes a note's words one safe, bounded line.
func shown(s string, limit int) string {
	return text.Head(text.Line(text.Redact(text.Clean(text.Head(s, 4*limit)))), limit)
}

func (q Query) tally(name string, n note, position map[string]int, terms int) tally {
	t := tally{Hit: Hit{Path: name, Line: 1}}
	count := func(s string, weight int) (distinct int) {
		var seen uint64
		for word := range words(strings.ToLower(s)) {
			t.length++
			i, wanted := position[stem.Of(word)]
			if !wanted && q.begun != "" && strings.HasPrefix(word, q.begun) {
				i, wanted = terms-1, true
			}
			if wanted {
				if t.counts == nil {
					t.counts = make([]int, terms)
				}
				t.counts[i] += weight
				seen |= 1 << i
			}
		}
		return bits.OnesCount64(seen)
	}
	if q.All || q.Project.sees(n.audience) {
		t.Title = n.topic(name)
		count(t.Title, titleWeight)
		// In Obsidian a note goes by its file's name, whatever its first heading says.
		if file := strings.TrimSuffix(path.Base(name), path.Ext(name)); q.Whole && slugOf(file) != slugOf(t.Title) {
			count(file, 1)
		}
	}
	best := -1
	for i, l := range n.lines {
		if l.blank() || l.level == 1 && l.heading() == n.title || !q.All && !q.Project.sees(l.audience) || name == IndexFile && strings.Contains(l.raw, generated) {
			continue
		}
		if distinct := count(l.text, 1); distinct > best {
			best, t.Line, t.Excerpt, t.Marks = distinct, i+1, strings.TrimPrefix(strings.TrimSpace(l.text), "- "), string(l.audience)
		}
	}
	return t
}

func rank(tallies []tally, terms int) []Hit {
	var notes, length float64
	holding := make([]float64, terms)
	for _, t := range tallies {
		notes, length = notes+float64(min(t.length, 1)), length+float64(t.length)
		for i, count := range t.counts {
			holding[i] += float64(min(count, 1))
		}
	}
	hits := []Hit{}
	for _, t := range tallies {
		if t.counts == nil {
			continue
		}
		damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(t.length)*notes/length)
		for i, count := range t.counts {
			rarity := math.Log(1 + (notes-holding[i]+0.5)/(holding[i]+0.5))
			t.Score += rarity * float64(count) * (saturation + 1) / (float64(count) + damping)
		}
		hits = append(hits, t.Hit)
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Path, b.Path)) })
	return hits
}
