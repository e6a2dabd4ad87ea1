package problem

import (
	"cmp"
	"path/filepath"
	"strings"

	"loopgate/runner/research/novelty"
	"loopgate/specs"
)

const (
	defaultPenalty   = 0.8
	largestReference = 64 << 10
)

func (r *reader) evaluator(n node) {
	w, novel := &r.Weights, true
	const weights = "set evaluator.weights"
	n.Mapping(
		section("correctness",
			into("command", &r.Correctness.Run, command), into("timeout", &r.Correctness.Timeout, seconds),
			r.idle("type", "the command's exit code decides"), r.idle("pass_threshold", "every test must pass"),
			r.idle("reference_impl", "compare with it in the tests")),
		key("benchmark", r.benchmark),
		into("memory", &r.Memory, size),
		section("weights", into("correctness", &w.Correctness, weight), into("benchmark", &w.Benchmark, weight), into("novelty", &w.Novelty, weight)),
		section("novelty",
			into("enabled", &novel, node.Bool), count("k_nearest", &r.Neighbours, 1, 100), key("known_algorithms", r.known),
			r.idle("type", "novelty is always structural"), r.idle("embedding_model", "novelty is always structural"), r.idle("weight", weights)))
	if !novel {
		w.Novelty, r.Known.Algorithms = 0, nil
	}
	if w.Correctness+w.Benchmark+w.Novelty == 0 {
		n.Fail("every weight is 0; raise one")
	}
}

func (r *reader) benchmark(n node) {
	b := &r.Benchmark
	parser := ""
	n.Mapping(
		into("command", &b.Run, command), into("timeout", &b.Timeout, seconds), into("output_pattern", &b.Pattern, pattern),
		key("output_parser", func(n node) {
			if parser = n.OneOf(parseJSON, parseGrep, parseLastLine, parseLastNumber); strings.HasPrefix(parser, "last") {
				r.warn(n, "believes whatever is printed last, so keep the solution from printing; json and grep refuse a second score")
			}
		}),
		key("direction", func(n node) {
			b.Minimize = strings.HasPrefix(n.OneOf("maximize", "minimize", "maximise", "minimise", "max", "min"), "min")
		}),
		into("baseline_score", &b.Baseline, score), into("target_score", &b.Target, score), r.idle("weight", "set evaluator.weights"))
	if b.Parser = cmp.Or(parser, parseJSON); parser == "" && b.Pattern != "" {
		b.Parser = parseGrep
	}
	switch {
	case b.Parser == parseGrep && b.Pattern == "":
		n.Fail("grep needs an output_pattern, such as 'score: (\\S+)'")
	case b.Baseline != nil && b.Target != nil && b.Better(*b.Baseline, *b.Target):
		n.Fail("target_score is worse than baseline_score when the direction is %s; correct one of the three", b.Direction())
	}
}

func (r *reader) known(n node) {
	k, enabled, penalty := &r.Known, true, defaultPenalty
	var builtIn, definitions []node
	n.Mapping(
		into("enabled", &enabled, node.Bool), into("confidence_threshold", &k.Threshold, share), into("penalty", &penalty, share),
		key("penalty_mode", func(n node) { k.Additive = n.OneOf("multiplicative", "additive") == "additive" }),
		into("algorithms", &builtIn, node.Items), into("definitions", &definitions, node.Items),
		r.idle("variation_penalty_factor", "a near match gets half the penalty"))
	for _, item := range builtIn {
		algorithm, found := novelty.BuiltIn(item.Text())
		if algorithm.Penalty = penalty; found {
			k.Algorithms = append(k.Algorithms, algorithm)
		} else {
			r.warn(item, "names "+item.Text()+", which is not built in and has no effect; describe it under definitions")
		}
	}
	for _, item := range definitions {
		k.Algorithms = append(k.Algorithms, r.definition(item, penalty))
	}
	if !enabled {
		k.Algorithms = nil
	}
}

func (r *reader) definition(n node, penalty float64) novelty.Algorithm {
	a := novelty.Algorithm{Penalty: penalty}
	patterns := func(n node) {
		for _, item := range n.Items() {
			a.Patterns = append(a.Patterns, pattern(item))
		}
	}
	n.Mapping(
		into("name", &a.Name, node.Text), into("description", &a.Description, node.Prose), into("penalty", &a.Penalty, share),
		into("keywords", &a.Keywords, texts), key("patterns", patterns), key("detection_patterns", patterns),
		key("metrics", func(n node) {
			a.Metrics = map[string]string{}
			n.Pairs(func(name string, value node) { a.Metrics[name] = value.Text() })
		}),
		key("reference", func(n node) {
			code, err := specs.ReadText(filepath.Join(r.dir, inside(n)), largestReference)
			if err != nil {
				n.Fail("%v", err)
			}
			a.Shape = novelty.Parse(n.Text(), code).Shape()
		}))
	if a.Name == "" || len(a.Keywords)+len(a.Patterns)+len(a.Metrics)+len(a.Shape) == 0 {
		n.Fail("a definition needs a name, and keywords, patterns, metrics or a reference to know it by")
	}
	return a
}
