package problem

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopgate/specs"
)

// Limits on what a file or a flag may ask for.
const (
	MostIterations = 1_000_000
	MostIslands    = 64
	MostSeed       = 1<<31 - 1
	mostNiches     = 8
)

// Load reads a problem's file. The warnings name keys that load but have no effect. Every fault in the file is a
// *specs.Error.
func Load(file string) (p Problem, warnings []string, err error) {
	r := &reader{Problem: Default(), dir: filepath.Dir(file)}
	if _, err := os.Stat(filepath.Join(r.dir, "tests")); err != nil { // the default command would have nothing to run
		r.Correctness.Run = ""
	}
	if err := specs.DecodeFile(file, r.top); err != nil {
		return p, nil, err
	}
	if r.Name == "" || r.Description == "" {
		return p, nil, &specs.Error{File: file, Line: 1, Message: `the problem needs a name and a description, both under "problem:"`}
	}
	return r.Problem, r.warnings, nil
}

type reader struct {
	Problem
	dir      string
	warnings []string
}

type node = specs.Node

func key(name string, read func(node)) specs.Key { return specs.Key{Name: name, Read: read} }

func into[T any](name string, field *T, read func(node) T) specs.Key {
	return key(name, func(n node) { *field = read(n) })
}

func section(name string, keys ...specs.Key) specs.Key {
	return key(name, func(n node) { n.Mapping(keys...) })
}

func count(name string, field *int, least, most int) specs.Key {
	return key(name, func(n node) { *field = n.Count(least, most) })
}

// idle is a documented key that changes nothing here.
func (r *reader) idle(name, why string) specs.Key {
	return key(name, func(n node) { r.warn(n, "has no effect: "+why) })
}

func (r *reader) warn(n node, message string) { r.warnings = append(r.warnings, n.Remark(message)) }

func texts(n node) (list []string) {
	for _, item := range n.Items() {
		list = append(list, item.Text())
	}
	return list
}

func weight(n node) float64 {
	value := n.Number()
	if value < 0 || value > 1e6 {
		n.Fail("use a number from 0 to 1000000")
	}
	return value
}

func share(n node) float64 {
	value := n.Number()
	if value < 0 || value > 1 {
		n.Fail("use a number from 0 to 1")
	}
	return value
}

func score(n node) *float64 { return new(n.Number()) }

// seconds reads a length of time, in seconds unless it has a unit.
func seconds(n node) time.Duration {
	written := n.Text()
	if isNumber(written) {
		written += "s"
	}
	length, err := specs.ParseDuration(written)
	if err != nil {
		n.Fail("%v", err)
	}
	return length
}

func size(n node) int64 {
	match := regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) ?([MG])I?B?$`).FindStringSubmatch(strings.ToUpper(n.Text()))
	if match != nil {
		amount, _ := strconv.ParseFloat(match[1], 64)
		if amount *= map[string]float64{"M": 1 << 20, "G": 1 << 30}[match[2]]; amount >= 16<<20 {
			return int64(amount)
		}
	}
	n.Fail("use a size with its unit, of 16MB or more, such as 512MB or 4GB")
	return 0
}

func command(n node) string {
	if n.Text() == "" {
		n.Fail("the command is empty; write one, or `true` for none")
	}
	return n.Text()
}

func pattern(n node) string {
	if _, err := regexp.Compile(n.Text()); err != nil {
		n.Fail("%v; patterns are RE2, which has no look-around or back-references", err)
	}
	return n.Text()
}

// inside reads the path of a file in the problem's folder.
func inside(n node) string {
	name := path.Clean(strings.ReplaceAll(n.Text(), `\`, "/"))
	reserved := slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool { return part == ".git" || part == ".loops" })
	if !filepath.IsLocal(name) || name == "." || name == FileName || reserved || strings.ContainsAny(name, "\n\x00") {
		n.Fail("name a file inside the problem's folder, such as solution.py")
	}
	return name
}

func (r *reader) top(root node) {
	tags, references := r.idle("tags", "tags are not used"), into("references", &r.References, texts)
	root.Mapping(
		section("problem",
			into("name", &r.Name, node.Prose), into("description", &r.Description, node.Prose),
			key("version", func(node) {}), into("solution_file", &r.SolutionFile, inside),
			into("solution_template", &r.Template, node.Text), into("solution_interface", &r.Interface, node.Text),
			tags, references),
		key("evaluator", r.evaluator), key("archive", r.archive), key("evolution", r.evolution), key("loop", r.loop),
		tags, references)
}

func (r *reader) archive(n node) {
	a := &r.Archive
	const most = 5000
	n.Mapping(
		key("niches", func(n node) {
			for _, item := range n.Items() {
				a.Niches = append(a.Niches, r.niche(item))
			}
		}),
		key("type", func(n node) { n.OneOf("map_elites") }),
		count("max_solutions_per_niche", &a.PerCell, 1, most),
		count("max_total_solutions", &a.Total, 1, most), count("max_solutions", &a.Total, 1, most),
		key("prune_strategy", func(n node) { a.PruneWorst = n.OneOf("oldest", "worst", "lowest_score") != "oldest" }))
}

func (r *reader) niche(n node) (niche Niche) {
	var kind string
	n.Mapping(
		into("name", &niche.Name, node.Text), into("values", &niche.Values, texts), into("extractor", &niche.Extractor, command),
		key("type", func(n node) { kind = n.OneOf("categorical", "continuous") }),
		key("bins", func(n node) {
			for _, edge := range n.Items() {
				niche.Bins = append(niche.Bins, edge.Number())
			}
		}))
	labels := niche.Labels()
	switch {
	case niche.Name == "" || slices.ContainsFunc(r.Archive.Niches, func(other Niche) bool { return other.Name == niche.Name }):
		n.Fail("give each niche a name of its own")
	case niche.Values != nil && (niche.Bins != nil || kind == "continuous"), niche.Values == nil && kind == "categorical":
		n.Fail("%s needs either values (categorical) or, if it is continuous, bins or nothing", niche.Name)
	case !slices.IsSorted(niche.Bins) || len(slices.Compact(slices.Clone(niche.Bins))) < len(niche.Bins):
		n.Fail("the bins of %s must rise, as in [0, 50, 200]", niche.Name)
	case len(niche.Bins) == 0 && len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels), slices.Contains(labels, ""):
		n.Fail("%s has an empty or repeated value; remove it", niche.Name)
	case len(labels) > 100 || len(r.Archive.Niches) == mostNiches:
		n.Fail("the grid is too fine; use at most 8 niches, of at most 100 values or bins")
	case len(niche.Bins) == 1:
		r.warn(n, "has one bin, since bins lists their edges; leave it out for an axis that scales itself")
	}
	return niche
}

func (r *reader) evolution(n node) {
	e := &r.Evolution
	tournament := count("tournament_size", &e.TournamentSize, 1, 100)
	method := func(n node) { e.Diverse = n.OneOf("tournament", "fitness_diversity") != "tournament" }
	selection := []specs.Key{key("method", method), key("parent_selection", method), tournament, into("diversity_weight", &e.DiversityWeight, share)}
	var operations, rates []specs.Key
	for i, name := range Operators {
		operations = append(operations, into(name, &e.Operations[i], weight))
		rates = append(rates, into(strings.Replace(name, Mutate, "mutation", 1)+"_rate", &e.Operations[i], weight))
	}
	n.Mapping(append([]specs.Key{
		section("operations", operations...),
		key("mutation_strength", func(n node) { e.Strength = n.OneOf("light", "medium", "heavy") }),
		count("crossover_parents", &e.CrossoverParents, 2, 3),
		key("adaptive", func(n node) {
			b := &e.Adaptive
			learn(n, b, UCB1, into("exploration_factor", &b.Exploration, weight), count("min_trials_per_arm", &b.MinTrials, 1, 1000),
				key("algorithm", func(n node) { b.Algorithm = n.OneOf(UCB1, Thompson, EpsilonGreedy) }))
		}),
		key("prompt_sampling", func(n node) { learn(n, &e.Wording, EpsilonGreedy) }),
		section("parent_selection", selection...), section("selection", selection...),
		section("islands", count("count", &e.Islands, 1, MostIslands),
			count("migrate_every", &e.MigrateEvery, 1, MostIterations), count("migrants", &e.Migrants, 0, 100)),
		into("agents", &e.Agents, texts), into("fallback", &e.Fallback, node.Text), count("seed", &e.Seed, 0, MostSeed),
	}, rates...)...)
	if slices.Max(e.Operations[:]) == 0 {
		n.Fail("every operation has the weight 0; raise one")
	}
}

// learn reads the section of a bandit. Writing the section turns it on, unless it says otherwise.
func learn(n node, b *Bandit, algorithm string, more ...specs.Key) {
	enabled := true
	b.Algorithm = algorithm
	n.Mapping(append([]specs.Key{into("enabled", &enabled, node.Bool), into("epsilon", &b.Epsilon, share)}, more...)...)
	if !enabled {
		b.Algorithm = Fixed
	}
}

func (r *reader) loop(n node) {
	l := &r.Loop
	const journal = "every iteration is in the journal"
	var total time.Duration
	n.Mapping(
		count("max_iterations", &l.Iterations, 1, MostIterations),
		section("early_stop", count("patience", &l.Patience, 1, MostIterations),
			r.idle("threshold", "the raw score decides, so set evaluator.benchmark.target_score")),
		count("early_stop_iterations", &l.Patience, 1, MostIterations),
		key("human_gate", func(n node) {
			enabled := true
			l.GateEvery = 500
			if n.Mapping(into("enabled", &enabled, node.Bool), count("every", &l.GateEvery, 1, MostIterations)); !enabled {
				l.GateEvery = 0
			}
		}),
		count("min_archive_size", &r.Evolution.MinArchive, 1, 1000),
		into("iteration_timeout", &l.Timeout, seconds), into("total_timeout", &total, seconds), into("budget", &l.Budget, node.Budget),
		r.idle("checkpoint_every", journal), r.idle("checkpoint_interval", journal), r.idle("log_every", journal))
	if total > 0 && (l.Budget.Time == 0 || total < l.Budget.Time) {
		l.Budget.Time = total
	}
}
