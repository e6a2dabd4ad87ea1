package refine

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestEveryFileIsInOneRegion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var files, mapped []string
		for folder, count := range rapid.SliceOfN(rapid.IntRange(1, 120), 1, 30).Draw(t, "folders") {
			for n := range count {
				files = append(files, fmt.Sprintf("d%d/e%d/%d.go", folder%4, folder, n))
			}
		}
		most := rapid.IntRange(1, 12).Draw(t, "most")
		regions := mapRegions(files, most)
		for _, region := range regions {
			mapped = append(mapped, region.Files...)
		}
		slices.Sort(files)
		slices.Sort(mapped)
		if len(regions) > most || !slices.Equal(files, mapped) {
			t.Fatalf("%d regions hold %d of %d files", len(regions), len(mapped), len(files))
		}
	})
}

func TestIsDocument(t *testing.T) {
	for file, want := range map[string]bool{
		"README": true, "a/Guide.MD": true, "docs/notes.txt": true,
		"requirements.txt": false, "docs/requirements.txt": false, "docs/conf.py": false, "docs/Makefile": false,
	} {
		if isDocument(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}
