package state

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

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

func TestHistoryAcrossBlocks(t *testing.T) {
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

func fullRow(t testing.TB) string {
	row := Row{Date: time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC), Tokens: new(int64(7)), CostUSD: new(0.25)}
	for _, field := range reflect.ValueOf(&row).Elem().Fields() {
		switch field.Kind() {
		case reflect.String:
			field.SetString("é")
		case reflect.Int:
			field.SetInt(12)
		case reflect.Float64:
			field.SetFloat(1.5)
		case reflect.Bool:
			field.SetBool(true)
		default:
			if field.IsZero() {
				t.Fatalf("give the %s of Row a value here", field.Type())
			}
		}
	}
	line, err := json.Marshal(row)
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

func TestEveryFieldOfARowIsDecodedPlainly(t *testing.T) {
	if line := fullRow(t); !new(Row).decodePlain(line) {
		t.Errorf("decodeFields lacks a key of %s", line)
	}
}

func FuzzDecodePlain(f *testing.F) {
	f.Add(fullRow(f))
	for _, value := range []string{"2.0", "2.00", "2.05", "02", "-1", "1e2", "1.", "0.1", "899.123", "0.9007199254740993", "1844674407370955161.7", " 2", "1,", "1}", "null", "true", `"2"`, "9007199254740993.0", `"\u0061"`, "\"\xff\"", `"2030-01-01T00:00:00+02:00"`} {
		for _, key := range []string{"rounds", "seconds", "tokens", "costUsd", "flagged", "slug", "Slug", "date"} {
			f.Add(fmt.Sprintf(`{"passes": 1.0, "tokens":1,%q:%s}`, key, value))
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		var plain, general, standard Row
		sound := general.decodeAny(line)
		if json.Unmarshal([]byte(line), &standard) == nil && (!sound || !reflect.DeepEqual(general, standard)) {
			t.Fatalf("%+v, but encoding/json reads %+v", general, standard)
		}
		if plain.decodePlain(line) && (!sound || !reflect.DeepEqual(plain, general)) {
			t.Fatalf("%+v, want %+v, sound %v", plain, general, sound)
		}
	})
}
