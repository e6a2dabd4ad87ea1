package vault

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func openTexts(all carried) (texts string) {
	for _, event := range all.open {
		texts += event.day + " " + event.text + "; "
	}
	return texts
}

func TestWhatTheDigestDropsNoProjectMisses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var events []dayEvent
		for i := range rapid.IntRange(0, 20).Draw(t, "events") {
			events = append(events, dayEvent{
				kind: rapid.SampledFrom([]eventKind{opened, closed}).Draw(t, "kind"), text: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "text"),
				audience: rapid.SampledFrom([]audience{"", generalMark, "#project/shop", "#project/shop-1", "#project/blog"}).Draw(t, "audience"), day: fmt.Sprint(i),
			})
		}
		view := func(events []dayEvent) string {
			var seen []dayEvent
			for _, event := range events {
				if ourProject.sees(event.audience) {
					seen = append(seen, event)
				}
			}
			return openTexts(fold(seen))
		}
		if all, short := view(events), view(unsettled(events)); all != short {
			t.Fatalf("%s, but with the digest %s", all, short)
		}
	})
}

func TestAnItemOutlastsHundredsOfDays(t *testing.T) {
	v := scratch(t)
	day := func(n int) string { return "Daily/" + someDay.AddDate(0, 0, n).Format(time.DateOnly) + ".md" }
	for i := range 300 {
		put(t, v, day(i), fmt.Sprintf("- Closed: step %d\n- Open: step %d\n", i-1, i))
	}
	put(t, v, day(-5), "- [ ] ancient #project/shop\n- [ ] theirs #project/blog\n")
	_, err := v.Reindex(t.Context())
	must(t, err)
	same(t, fmt.Sprint(strings.Count(onDisk(t, v, digestFile), "- Open")), "3")
	expect := func(want string) {
		t.Helper()
		all, err := v.carryQuickly(ourProject)
		must(t, err)
		same(t, openTexts(all), want+"2026-12-28 step 299; ")
	}
	expect("2026-02-27 ancient; ")
	put(t, v, day(-9), "- Open: synced late\n")
	expect("2026-02-23 synced late; 2026-02-27 ancient; ")
	must(t, os.Remove(v.path(day(-9))))
	put(t, v, day(-5), "- [x] ancient #project/shop\n")
	expect("")
}
