package draft

import (
	"strings"
	"testing"

	"loopgate/internal/text"
)

func TestALongLogKeepsTheFailureInItsMiddle(t *testing.T) {
	noise := strings.Repeat("2026-01-01T00:00:01.0000000Z --- PASS: TestReportsAnError/error (0.00s)\n", 2000)
	log := "##[group]Run lint\n##[error]only a remark\n##[group]Run go test\n" + noise +
		"    sum_test.go:9: got 3, want 4\n--- FAIL: TestSum\n" + noise + "##[error]Process completed with exit code 1.\nPost job cleanup."
	got := failingPart(log, text.NewMasker(nil, nil))
	if len(got) > longestLog || !strings.HasPrefix(got, "##[group]Run go test\n[…]") || !strings.Contains(got, "got 3, want 4") || !strings.HasSuffix(got, "exit code 1.") {
		t.Errorf("kept %d bytes:\n%s", len(got), got)
	}
	for _, odd := range []string{"", "no marks", strings.Repeat("é", 50000)} {
		if got := failingPart(odd, text.NewMasker(nil, nil)); len(got) > longestLog || !strings.HasPrefix(odd, strings.TrimSuffix(got, "…")) {
			t.Errorf("%.20q becomes %.20q", odd, got)
		}
	}
}
