// Package novelty compares programs by their structure, so that new names and comments do not make a new program.
// Layer: policies and tools.
package novelty

import (
	"crypto/sha256"
	"encoding/hex"
	"hash/fnv"
	"math"
	"path"
	"slices"
	"strings"
)

// Code is a parsed solution.
type Code struct {
	language   string // the file's extension
	source     string
	statements [][]token // Python's logical lines, or any other language's physical ones
}

// Parse reads source in the language that its file's name suggests. It accepts any text.
func Parse(file, source string) Code {
	c := Code{language: strings.ToLower(path.Ext(file)), source: strings.ReplaceAll(source, "\r\n", "\n")}
	c.statements = statementsOf(lex(c.source, syntaxOf(file)), c.language == ".py")
	return c
}

// statementsOf groups tokens by line. In Python it joins the lines inside brackets, and leaves out docstrings.
func statementsOf(tokens []token, python bool) (statements [][]token) {
	start, depth := 0, 0
	for i, t := range tokens {
		depth = max(0, depth+nesting(t))
		if i+1 < len(tokens) && (python && depth > 0 || tokens[i+1].line == t.line) {
			continue
		}
		if statement := tokens[start : i+1]; !python || !isDocstring(statement) {
			statements = append(statements, statement)
		}
		start = i + 1
	}
	return statements
}

// Bare is the code without comments, docstrings or blank lines, and with a space only between two words.
func (c Code) Bare() string {
	var out strings.Builder
	for _, statement := range c.statements {
		for i, t := range statement {
			if i > 0 && t.kind != symbol && statement[i-1].kind != symbol {
				out.WriteByte(' ')
			}
			out.WriteString(t.text)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// ID is the same for two solutions only if they must run alike. In Go and Python, comments and spacing do not count.
// Names do: a new name can mend a call.
func (c Code) ID() string {
	sum := sha256.New()
	python := c.language == ".py"
	if !python && (c.language != ".go" || strings.Contains(c.source, "//go:") || strings.Contains(c.source, `import "C"`)) {
		sum.Write([]byte(strings.TrimRight(c.source, "\n")))
		return hex.EncodeToString(sum.Sum(nil)[:6])
	}
	for _, statement := range c.statements {
		if python {
			sum.Write([]byte(statement[0].indent))
		}
		for _, t := range statement {
			sum.Write([]byte(t.text + "\x00"))
		}
		sum.Write([]byte{'\n'})
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

type tree struct {
	label    string
	children []*tree
}

// features are each node alone, with its parent, and with its children.
func (t *tree) features(parent string, add func(string)) {
	family := []string{t.label}
	for _, child := range t.children {
		family = append(family, child.label)
		child.features(t.label, add)
	}
	if len(t.children) > 0 {
		add(t.label)
		add(parent + ">" + t.label)
		add(strings.Join(family, " "))
	}
}

func (c Code) features(add func(string)) {
	var root *tree
	switch c.language {
	case ".py":
		root = pythonTree(c.statements)
	case ".go":
		root = goTree(c.source)
	}
	if root != nil {
		root.features("", add)
		return
	}
	var run [3]string
	for _, t := range slices.Concat(c.statements...) {
		run = [3]string{run[1], run[2], t.label()}
		add(strings.Join(run[:], " "))
	}
}

// Shape is a MinHash signature of a program's structure: small enough for the journal, and compared in constant time.
type Shape []byte

const shapeSize = 96

// Shape takes no account of names, comments, layout or the values of literals.
func (c Code) Shape() Shape {
	least := slices.Repeat([]uint64{math.MaxUint64}, shapeSize)
	seen := map[string]uint64{}
	c.features(func(feature string) {
		seen[feature]++ // a second loop is a feature of its own
		hash := fnv.New64a()
		hash.Write([]byte(feature))
		base := scramble(hash.Sum64() + seen[feature])
		for i := range least {
			least[i] = min(least[i], scramble(base+uint64(i)*0x9e3779b97f4a7c15))
		}
	})
	shape := make(Shape, shapeSize)
	for i, value := range least {
		shape[i] = byte(value)
	}
	return shape
}

// scramble is the last step of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Distance estimates the share of their features that two programs do not have in common, from 0 to 1.
func (s Shape) Distance(other Shape) float64 {
	if len(s) != shapeSize || len(other) != shapeSize {
		return 1
	}
	differing := 0
	for i := range shapeSize {
		if s[i] != other[i] {
			differing++
		}
	}
	return float64(differing) / shapeSize
}
