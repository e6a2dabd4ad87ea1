package layout

import (
	"slices"
	"testing"
)

func TestColumnsLineUpByTheirWidthOnScreen(t *testing.T) {
	if got := Columns([][]string{{"試験", "a"}, {"lint", "b"}}); !slices.Equal(got, []string{"試験  a  ", "lint  b  "}) {
		t.Errorf("%q", got)
	}
}
