package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopgate/specs"
)

func storeWithHistory(t *testing.T, content []byte) *Store {
	t.Helper()
	store := NewStore(t.TempDir(), t.TempDir())
	if err := os.Mkdir(filepath.Dir(store.historyPath()), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(store.historyPath(), content, 0o644); err != nil {
		t.Fatal(err)
	}
	return store
}

// recorded reads "slug/rounds" for each row, in the order of the file.
func recorded(t *testing.T, store *Store) (rows []string, damaged int) {
	t.Helper()
	damaged, err := store.History(func(row *Row) { rows = append(rows, fmt.Sprint(row.Slug, "/", row.Rounds)) })
	if err != nil {
		t.Fatal(err)
	}
	slices.Reverse(rows)
	return rows, damaged
}

func TestHistoryHoweverItWasSaved(t *testing.T) {
	const rows = `{"slug":"上Ċ🎉","verdict":"PASS","rounds":2.0,"tokens":1.2e3}` + "\n" + `{"slug": "b", "verdict": "PASS", "rounds": 3.0}` + "\n"
	const foreign = `{"slug":"loopai","verdict":"PASS","rounds":1}` + "\n"
	run := &Run{Status: Accepted}
	run.ID, run.Spec.Slug = "20300101-000000-new", "new"
	for _, order := range []specs.ByteOrder{nil, binary.LittleEndian, binary.BigEndian} {
		for name, c := range map[string]struct{ content, added, end string }{
			"plain":            {rows, "", "\n"},
			"mark and CRLF":    {"\ufeff" + strings.ReplaceAll(rows, "\n", "\r\n"), "", "\r\n"},
			"no final newline": {strings.TrimSpace(rows), "", "\n"},
			"loopAI added one": {"\ufeff" + rows, foreign, "\n"},
		} {
			t.Run(fmt.Sprint(order, " ", name), func(t *testing.T) {
				store := storeWithHistory(t, append(specs.EncodeText(c.content, order), c.added...))
				for range 2 {
					if err := store.Record(run); err != nil {
						t.Fatal(err)
					}
				}
				want, form := []string{"上Ċ🎉/2", "b/3", "new/0"}, order
				if c.added != "" {
					want, form = slices.Insert(want, 2, "loopai/1"), nil
				}
				if got, damaged := recorded(t, store); !slices.Equal(got, want) || damaged != 0 {
					t.Errorf("%q and %d damaged, want %q", got, damaged, want)
				}
				saved, _ := os.ReadFile(store.historyPath())
				if !bytes.HasSuffix(saved, specs.EncodeText("}"+c.end, form)) || bytes.Count(saved, specs.EncodeText(run.ID, form)) != 1 {
					t.Errorf("saved as %q", saved)
				}
			})
		}
	}
}

func TestALongHistoryWithRepeatedAndDamagedRows(t *testing.T) {
	var content strings.Builder
	var want []string
	content.WriteString(`{"slug":"replaced","verdict":"PASS","run":"7"}` + "\n" + `{"slug":"a","verdict":"PASS","rounds":2.5}` + "\n")
	for i := range 10_000 {
		fmt.Fprintf(&content, `{"slug":"s","verdict":"PASS","run":"%d","rounds":%[1]d}`+"\n", i)
		want = append(want, fmt.Sprint("s/", i))
		if i == 5000 {
			fmt.Fprintf(&content, `{"slug":"%s","verdict":"PASS"}`+"\n\n", strings.Repeat("x", 2*longestRow))
		}
	}
	content.WriteString(`{"slug":"torn","run":"8","verd`)
	if got, damaged := recorded(t, storeWithHistory(t, []byte(content.String()))); !slices.Equal(got, want) || damaged != 3 {
		t.Errorf("%d rows and %d damaged", len(got), damaged)
	}
}

func TestANumberInARowIsReadHoweverItIsWritten(t *testing.T) {
	for written, want := range map[string][]string{
		"2": {"a/2"}, " 2": {"a/2"}, "2.0": {"a/2"}, "2.00": {"a/2"}, "1e2": {"a/100"}, "null": {"a/0"},
		"2.05": nil, "02": nil, "-1": nil, "1.": nil, "1,": nil, "1}": nil, "true": nil, `"2"`: nil, "9007199254740993.0": nil,
	} {
		store := storeWithHistory(t, []byte(`{"slug":"\u0061","later":[1.5],"seconds":0.5,"verdict":"PASS","rounds":`+written+"}\n"))
		if got, damaged := recorded(t, store); !slices.Equal(got, want) || damaged != 1-len(want) {
			t.Errorf("%s: %q and %d damaged, want %q", written, got, damaged, want)
		}
	}
}
