package state

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
)

// The journal keeps the start of a long list of tests, and the digest of a file beside it that has them all.
const (
	mostJournalledTests = 500
	// wholeRounds is how many of the newest rounds keep their whole lists in memory.
	wholeRounds = 3
)

func (t *Tests) isLong() bool { return t != nil && len(t.List) > mostJournalledTests }

// short keeps the failures of a long list, as many as fit.
func (t *Tests) short() *Tests {
	if !t.isLong() {
		return t
	}
	short := *t
	short.List = slices.Clone(t.List[:min(t.Failed, mostJournalledTests)])
	return &short
}

// MarshalJSON keeps a line of the journal small, however many tests there are.
func (t *Tests) MarshalJSON() ([]byte, error) {
	type fields Tests
	return json.Marshal((*fields)(t.short()))
}

// Cut reports a long list that has been shortened, and not read back from its file.
func (t *Tests) Cut() bool { return t != nil && t.Digest != "" && !t.isLong() }

func (j *Journal) testsPath(digest string) string {
	return filepath.Join(filepath.Dir(j.path), "tests", digest+".json.gz")
}

// KeepTests saves a list that is too long for the journal. It comes before the event that holds the tests.
func (j *Journal) KeepTests(t *Tests) error {
	if !t.isLong() {
		return nil
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(t.List), packer.Close()); err != nil {
		return err
	}
	t.Digest = fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	return atomicfile.Write(j.testsPath(t.Digest), packed.Bytes(), 0o600)
}

// readTests makes the lists whole that the engine compares. One whose file is lost or changed stays Cut.
func (j *Journal) readTests() {
	const largest = 64 << 20
	var results []CheckResult
	if j.Run.Baseline != nil {
		results = slices.Clone(j.Run.Baseline.Results)
	}
	for _, round := range j.Run.Rounds[max(0, len(j.Run.Rounds)-wholeRounds):] {
		results = append(results, round.Checks...)
	}
	for _, result := range results {
		if !result.Tests.Cut() {
			continue
		}
		packed, err := fspath.Read(j.testsPath(result.Tests.Digest), largest)
		if err != nil || fmt.Sprintf("%x", sha256.Sum256(packed)) != result.Tests.Digest {
			continue
		}
		var list []Test
		if unpacked, err := gzip.NewReader(bytes.NewReader(packed)); err == nil && json.NewDecoder(unpacked).Decode(&list) == nil {
			result.Tests.List = list
		}
	}
}

func (r *Round) shortenTests() {
	r.Checks = slices.Clone(r.Checks)
	for i := range r.Checks {
		r.Checks[i].Tests = r.Checks[i].Tests.short()
	}
}

func (t *Tests) countsOnly() *Tests {
	if t == nil {
		return nil
	}
	return &Tests{Passed: t.Passed, Failed: t.Failed, Skipped: t.Skipped, Partial: t.Partial}
}
