package cmd

import (
	"slices"
	"testing"
)

func TestColumnsLineUpByTheirWidthOnScreen(t *testing.T) {
	if got := columns([][]string{{"試験", "a"}, {"lint", "b"}}); !slices.Equal(got, []string{"試験  a  ", "lint  b  "}) {
		t.Errorf("%q", got)
	}
}
