package cmd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// fields SAMPLE checks that the JSON on stdout has each field of the sample, with the same type.
func fields(ts *testscript.TestScript, _ bool, args []string) {
	got := fieldsIn(ts, ts.ReadFile("stdout"))
	for _, field := range slices.Sorted(maps.Keys(fieldsIn(ts, args[0]))) {
		if !got[field] {
			ts.Fatalf("the output has no %s", field)
		}
	}
}

// fieldsIn lists the paths in a stream of JSON values, each alone and with its type. A null has no type.
func fieldsIn(ts *testscript.TestScript, stream string) map[string]bool {
	found := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		found[path] = true
		if value != nil {
			found[fmt.Sprintf("%s of type %T", path, value)] = true
		}
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				walk(path+"."+key, member)
			}
		case []any:
			for _, item := range value {
				walk(path+"[]", item)
			}
		}
	}
	for decoder := json.NewDecoder(strings.NewReader(stream)); decoder.More(); {
		var value any
		ts.Check(decoder.Decode(&value))
		walk("$", value)
	}
	return found
}
