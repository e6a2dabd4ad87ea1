package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Change is one file that differs between two commits.
type Change struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"` // set for a rename
	Status  byte   `json:"status"`             // A, M, D, R or T
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
}

// Patch is a unified diff of bounded size.
type Patch struct {
	Text string
	Cut  []string // files left out or shortened to fit
}

// comparison is a diff between two trees that reads the same on every machine.
type comparison struct {
	call
	operands []string
}

func (r *Repo) compare(from, to string, pathspecs ...string) comparison {
	// Git takes attributes from the work tree and the index, and `-diff` there would pass text off as binary. The
	// objects folder stands in as a work tree that has neither.
	bare := filepath.Join(r.CommonDir, "objects")
	return comparison{
		call{
			dir: bare, gitDir: r.gitDir, index: filepath.Join(bare, "no-index"),
			config: []string{"core.attributesFile=" + os.DevNull, "diff.suppressBlankEmpty=false", "diff.renameLimit=2000"},
		},
		append([]string{"--end-of-options", r.orEmpty(from), r.orEmpty(to), "--"}, pathspecs...),
	}
}

func (c comparison) args(options ...string) []string {
	return slices.Concat([]string{
		"diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none",
	}, options, c.operands)
}

func (c comparison) changes(ctx context.Context) ([]Change, error) {
	records, err := c.records(ctx, c.args("-z", "--raw", "--numstat")...)
	if err != nil {
		return nil, err
	}
	return parseChanges(records), nil
}

// parseChanges reads --raw records, then the --numstat records of the same files.
func parseChanges(records []string) []Change {
	next := func() (record string) {
		if len(records) > 0 {
			record, records = records[0], records[1:]
		}
		return record
	}
	var changes []Change
	for len(records) > 0 && strings.HasPrefix(records[0], ":") {
		fields := strings.Fields(next())
		change := Change{Status: fields[len(fields)-1][0], Path: next()}
		if change.Status == 'R' {
			change.OldPath, change.Path = change.Path, next()
		}
		changes = append(changes, change)
	}
	for i := range changes {
		added, rest, _ := strings.Cut(next(), "\t")
		deleted, name, _ := strings.Cut(rest, "\t")
		if name == "" {
			next()
			next()
		}
		changes[i].Binary = added == "-"
		changes[i].Added, _ = strconv.Atoi(added)
		changes[i].Deleted, _ = strconv.Atoi(deleted)
	}
	return changes
}

// Changes lists the files that differ between two commits.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if from == to && r.isID(to) {
		return nil, nil
	}
	return r.compare(from, to).changes(ctx)
}

// WriteDiff writes the whole diff, binary files included, in a form that `git apply` takes.
func (r *Repo) WriteDiff(ctx context.Context, from, to string, out io.Writer) error {
	c := r.compare(from, to)
	return c.stream(ctx, out, c.args("--patch", "--binary")...)
}

// Diff returns the diff in at most limit bytes, or whole if limit is not positive. The longest files are cut first,
// so one generated file cannot crowd out the rest.
func (r *Repo) Diff(ctx context.Context, from, to string, limit int) (Patch, error) {
	return r.compare(from, to).patch(ctx, limit)
}

func (c comparison) patch(ctx context.Context, limit int) (Patch, error) {
	whole, total := capped{limit: limit}, 0
	var sizes []int
	err := c.eachFile(ctx, func(file int, piece []byte) {
		if file == len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[file] += len(piece)
		total += len(piece)
		_, _ = whole.Write(piece)
	})
	if err != nil || total == len(whole.data) {
		return Patch{Text: string(whole.data)}, err
	}
	changes, err := c.changes(ctx)
	if err != nil {
		return Patch{}, err
	}
	shares := share(sizes, limit)
	kept := make([][]byte, len(sizes))
	err = c.eachFile(ctx, func(file int, piece []byte) {
		if file < len(kept) {
			kept[file] = append(kept[file], piece[:min(len(piece), shares[file]-len(kept[file]))]...)
		}
	})
	var patch Patch
	var out strings.Builder
	for file, data := range kept {
		if len(data) == sizes[file] {
			out.Write(data)
			continue
		}
		out.WriteString(shorten(string(data)))
		if file < len(changes) {
			patch.Cut = append(patch.Cut, changes[file].Path)
		}
	}
	patch.Text = out.String()
	return patch, err
}
