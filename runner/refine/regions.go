package refine

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// filesPerRegion is about what one agent can read with care.
const filesPerRegion = 40

// Region is a share of the repository for one search.
type Region struct {
	Name  string   `json:"name"`
	Files []string `json:"files"`
}

var (
	documentTypes = []string{".md", ".markdown", ".rst", ".adoc", ".asciidoc", ".org"}
	documentNames = []string{"README", "CHANGELOG", "CHANGES", "CONTRIBUTING", "INSTALL", "NEWS"}
	notOurs       = []string{".loops", "vendor", "node_modules", "third_party", "testdata"}
	unreadable    = []string{".png", ".jpg", ".jpeg", ".gif", ".ico", ".svg", ".pdf", ".woff", ".woff2", ".ttf", ".zip", ".gz", ".jar", ".lock", ".sum"}
)

// isDocument takes a .txt file only under a docs folder or a document's name: requirements.txt is code.
func isDocument(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	if extension != "" && extension != ".txt" {
		return slices.Contains(documentTypes, extension)
	}
	name := strings.ToUpper(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	inDocs := strings.HasPrefix(file, "docs/") || strings.HasPrefix(file, "doc/")
	return slices.Contains(documentNames, name) || (inDocs && extension == ".txt" && name != "CMAKELISTS" && !strings.HasPrefix(name, "REQUIREMENTS"))
}

func isOurs(file string) bool {
	return !slices.Contains(unreadable, strings.ToLower(path.Ext(file))) && !strings.HasSuffix(file, "-lock.json") &&
		!slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return slices.Contains(notOurs, part) })
}

// mapRegions puts every file in exactly one of at most so many regions, keeping folders together where they fit.
func mapRegions(files []string, most int) []Region {
	files = slices.SortedFunc(slices.Values(files), func(a, b string) int {
		return strings.Compare(path.Dir(a)+"/\x00"+a, path.Dir(b)+"/\x00"+b)
	})
	for size := max(filesPerRegion, len(files)/most); ; size += size / 8 {
		if regions := pack(files, size); len(regions) <= most {
			return regions
		}
	}
}

func pack(files []string, size int) []Region {
	var regions []Region
	for len(files) > 0 {
		end := min(size, len(files))
		// Give back a folder that does not fit, unless it is the only one.
		for cut := end; cut > 0 && end < len(files); cut-- {
			if path.Dir(files[cut]) != path.Dir(files[cut-1]) {
				end = cut
				break
			}
		}
		first, last := path.Dir(files[0])+"/", path.Dir(files[end-1])+"/"
		name := first
		if first != last {
			name = fmt.Sprintf("%s to %s", first, last)
		}
		regions, files = append(regions, Region{name, files[:end]}), files[end:]
	}
	return regions
}
