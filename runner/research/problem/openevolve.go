package problem

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/specs"
)

// An OpenEvolve problem is a folder with evaluator.py, a starting program and perhaps a config. Its benchmark is a
// script of ours that calls the evaluator. That travels in a variable, since a solution could rewrite a file.
const (
	evaluatorFile  = "evaluator.py"
	configFolder   = "configs"
	driverVariable = "LOOPGATE_EVALUATE"
	driverCommand  = `python3 -B -c "$` + driverVariable + `"`
	mostStages     = 3
)

//go:embed openevolve.py
var driver string

// OpenEvolve reports whether the problem was read from OpenEvolve's files.
func (p Problem) OpenEvolve() bool { return strings.HasPrefix(p.Benchmark.Run, driverCommand) }

// Env is the variables that the problem's commands need.
func (p Problem) Env() specs.Env {
	if !p.OpenEvolve() {
		return nil
	}
	return specs.Env{driverVariable: driver}
}

// Open reads the problem in a folder: its problem.yaml, or else OpenEvolve's files. A file may be named from that folder,
// to be read in place of problem.yaml or of OpenEvolve's config. If there is no problem, the error is fs.ErrNotExist.
func Open(dir, file string) (Problem, []string, error) {
	own, programs := filepath.Join(dir, cmp.Or(file, FileName)), programsIn(dir)
	if len(programs) == 0 {
		if _, err := os.Stat(own); err != nil && fspath.Exists(filepath.Join(dir, evaluatorFile)) && fspath.Exists(filepath.Join(dir, "initial_program")) {
			return Problem{}, nil, fmt.Errorf("%s is no file such as initial_program.py, and a search rewrites one file; write a %s that names one as its solution_file",
				filepath.Join(dir, "initial_program"), FileName)
		}
		return Load(own)
	}
	configs := yamlIn(dir, "config")
	switch _, err := os.Stat(own); {
	case slices.Contains(programs, file):
		programs = []string{file}
	case file == FileName, err == nil && (file == "" || isYAML(file) && isOurs(own)):
		return Load(own)
	case isYAML(file):
		configs = []string{file}
	case file != "" && file != evaluatorFile:
		return Problem{}, nil, fmt.Errorf("%s would not be read, since the problem there is %s with %s; name the folder or a config, or give this file one of those names in a folder of its own",
			own, programs[0], evaluatorFile)
	}
	p, warnings, err := loadOpenEvolve(dir, programs[0], configs)
	if others := yamlIn(filepath.Join(dir, configFolder), ""); len(configs) == 0 && len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("no config is read; name one, such as %s, in place of the folder", filepath.Join(dir, configFolder, others[0])))
	}
	return p, warnings, err
}

// Split gives the folder of the problem that a file belongs to, and the file's path from there. OpenEvolve's configs
// may have a folder of their own.
func Split(name string) (dir, file string) {
	dir, file = filepath.Dir(name), filepath.Base(name)
	above := filepath.Join(dir, "..")
	absolute, err := filepath.Abs(dir)
	if err != nil || !isYAML(file) || file == FileName || len(programsIn(dir)) > 0 || len(programsIn(above)) == 0 || isOurs(name) {
		return dir, file
	}
	return above, filepath.Join(filepath.Base(absolute), file)
}

// programsIn lists the starting programs of a folder that has an evaluator.
func programsIn(dir string) []string {
	if !slices.Contains(named(dir, evaluatorFile), evaluatorFile) {
		return nil
	}
	return named(dir, "initial_program.", "init_program.", "initial_prompt.")
}

func yamlIn(dir, prefix string) []string {
	return slices.DeleteFunc(named(dir, prefix), func(name string) bool { return !isYAML(name) })
}

func isYAML(name string) bool { return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(name)) }

// isOurs tells a problem file from OpenEvolve's config, in which people keep a `problem` of their own too.
func isOurs(file string) bool {
	has := map[string]bool{}
	_ = specs.DecodeFile(file, func(root node) { root.Pairs(func(name string, _ node) { has[name] = true }) })
	return has["problem"] && !has["llm"] && !has["database"]
}

// named lists a folder's files that start with one of the prefixes, in order.
func named(dir string, prefixes ...string) (names []string) {
	entries, _ := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, fs.DirEntry.IsDir)
	for _, entry := range entries {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) }) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// openEvolve is the part of OpenEvolve's config that applies here, beyond what goes straight into the Problem.
type openEvolve struct {
	reader
	timeout    time.Duration // of each stage
	cascade    bool
	thresholds []string
	features   []string
}

func loadOpenEvolve(dir, program string, configs []string) (Problem, []string, error) {
	o := &openEvolve{reader: reader{Problem: Default()}, timeout: 5 * time.Minute, cascade: true, thresholds: []string{"0.5", "0.75"}, features: []string{"complexity"}}
	if len(configs) > 0 {
		if err := specs.DecodeFile(filepath.Join(dir, configs[0]), o.config); err != nil {
			return Problem{}, nil, err
		}
	}
	if len(configs) > 1 && !strings.HasPrefix(configs[0], "config.") {
		o.warnings = append(o.warnings, fmt.Sprintf("%s is read; name %s in place of the folder to use that", configs[0], text.Few(configs[1:])))
	}
	absolute, err := filepath.Abs(dir)
	if o.Name = filepath.Base(absolute); !strings.ContainsFunc(o.Name, unicode.IsLetter) { // as in packing/13
		o.Name = filepath.Base(filepath.Dir(absolute)) + " " + o.Name
	}
	o.Description = cmp.Or(o.Description, "Improve the program, so that "+evaluatorFile+" gives it a higher score.")
	o.SolutionFile, o.Correctness = program, Command{}
	run := fmt.Sprintf("%s %s {solution} --timeout=%g", driverCommand, evaluatorFile, o.timeout.Seconds())
	if o.cascade {
		run += " --cascade=" + strings.Join(o.thresholds, ",")
	}
	for _, name := range o.features {
		run += " " + text.ShellQuote("--feature="+name)
		// Parents are chosen by score and novelty anyway, and an agent cannot aim at either.
		if !slices.Contains([]string{"diversity", "score", "combined_score"}, name) && len(o.Archive.Niches) < mostNiches {
			o.Archive.Niches = append(o.Archive.Niches, Niche{Name: name})
		}
	}
	o.Benchmark.Command = Command{run, mostStages*o.timeout + time.Minute}
	return o.Problem, o.warnings, err
}

// some reads the keys that it is given, and passes over the rest, which are about models and OpenEvolve's own search.
func some(n node, keys ...specs.Key) {
	n.Pairs(func(name string, value node) {
		if i := slices.IndexFunc(keys, func(k specs.Key) bool { return k.Name == name }); i >= 0 && len(value.Items()) > 0 {
			keys[i].Read(value)
		}
	})
}

func (o *openEvolve) config(root node) {
	within := func(name string, keys ...specs.Key) specs.Key { return key(name, func(n node) { some(n, keys...) }) }
	some(root,
		count("max_iterations", &o.Loop.Iterations, 1, MostIterations), count("random_seed", &o.Evolution.Seed, 0, MostSeed),
		key("early_stopping_patience", func(n node) {
			if patience := n.Number(); patience >= 1 {
				o.Loop.Patience = int(min(patience, MostIterations))
			}
		}),
		within("prompt", into("system_message", &o.Description, node.Text)),
		within("database", key("feature_dimensions", func(n node) { o.features = slices.Compact(texts(n)) })),
		within("evaluator", into("timeout", &o.timeout, seconds), into("cascade_evaluation", &o.cascade, node.Bool),
			key("cascade_thresholds", func(n node) {
				o.thresholds = nil
				for _, item := range n.Items() {
					o.thresholds = append(o.thresholds, Figure(item.Number()))
				}
			}),
			key("use_llm_feedback", func(n node) {
				if n.Bool() {
					o.warn(n, "has no effect: only "+evaluatorFile+" scores; --checker has an agent read the winner")
				}
			})))
}
