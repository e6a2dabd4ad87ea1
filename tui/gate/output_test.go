package gate

import "testing"

func TestOnlyPaddingLeavesAnOutput(t *testing.T) {
	for output, want := range map[string]string{
		"=========== FAILURES ===========\n______ test_a ______\n":         "=== FAILURES ===\n___ test_a ___\n",
		"test_a.py .F                 [100%]":                              "test_a.py .F [100%]",
		"E   assert '======' == 'a      b'\n        ^^^^\n--- FAIL: TestA": "E   assert '======' == 'a      b'\n        ^^^^\n--- FAIL: TestA",
	} {
		if got := unpadded(output); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
