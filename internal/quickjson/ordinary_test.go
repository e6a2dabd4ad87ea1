package quickjson

import "testing"

func TestOrdinaryStopsAtEachSpecialByteInEachPlace(t *testing.T) {
	for filler := byte(' '); filler < 0x80; filler++ {
		if filler == '"' || filler == '\\' {
			continue
		}
		s := make([]byte, 19)
		for at := range s {
			for c := range 256 {
				for i := range s {
					s[i] = filler
				}
				s[at] = byte(c)
				want := len(s)
				if c < ' ' || c >= 0x80 || c == '"' || c == '\\' {
					want = at
				}
				if got := Ordinary(string(s)); got != want {
					t.Fatalf("%q: %d, want %d", s, got, want)
				}
			}
		}
	}
}
