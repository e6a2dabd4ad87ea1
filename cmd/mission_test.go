package cmd

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/proc"
	"loopgate/internal/soak"
	"loopgate/state"
	"loopgate/tui/tuitest"
)

// longAgent is a scripted worker and advisor in one shell. The worker writes long reports, adds to every list that a
// prompt draws on, and rebuts a finding that the advisor keeps raising until the last round.
const longAgent = `
size=$(wc -c)
round=$LOOPGATE_ROUND
if [ "$LOOPGATE_ROLE" = checker ]; then
	verdict=fail met=false findings='{"id":"F1","severity":"blocker","text":"R1: not there yet"}'
	[ "$round" = 500 ] && verdict=pass met=true findings=
	echo "{\"verdict\":\"$verdict\",\"rules\":[{\"rule\":1,\"met\":$met,\"evidence\":\"a.txt\"}],\"findings\":[$findings]}"
	exit
fi
echo "$round $size" >>"$SEEN/sizes"
echo "$round" >a.txt
printf 'Counted. %016000d\nF1: it will be\n' "$round"
if [ "$round" -le 15 ] || [ $((round % 10)) = 0 ]; then printf 'ASSUMPTION: number %03d\nFACT: number %03d\n' "$round" "$round"; fi
if [ "$round" = 15 ] || [ "$round" = 500 ]; then echo 'STATUS: done'; fi
printf 'NOTES:\n%04000d\n' "$round"
`

func TestKillALongMissionAtRandomPoints(t *testing.T) {
	if !soak.On() {
		t.Skip("`make soak` runs it")
	}
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is read the Linux way")
	}
	t.Parallel()
	binary, err := tuitest.Build(t.TempDir()) // without the race detector, whose own memory would count
	must(err)
	w := newWorld(t, map[string]string{
		"long.sh":                 longAgent,
		"repo/.loops/config.yaml": "checks: [grep -q . a.txt]\nagents: {long: {command: [sh, -c, '. $WORK/long.sh']}}",
	})
	w.env = append(w.env, "LOOPGATE_SANDBOX=off") // a sandbox for each call would only add time
	store := state.NewStore(filepath.Join(w.dir, "repo"), filepath.Join(w.dir, "repo", ".git"))

	// Each kill comes some events into a round: one round in every 25.
	random := rand.New(rand.NewPCG(7, 500))
	args := []string{"mission", "launch", "Count to 500 in a.txt", "--name", "count", "--agent", "long", "--rounds", "500", "--audit-every", "25"}
	var follower *state.Follower
	var peaks []int
	for from := 0; from < 500; from += 25 {
		round, events := from+1+random.IntN(20), random.IntN(6)
		if from%100 == 0 {
			round, events = from+15, 6+random.IntN(10) // an audit
		}
		command := w.command(binary, args...)
		must(command.Start())
		reached := eventually(func() bool {
			if id, err := store.Latest("count"); follower == nil && err == nil {
				follower = store.Follow(id)
			}
			if follower != nil {
				must(follower.Each(func(state.Event) {
					if len(follower.Run.Rounds) >= round {
						events--
					}
				}))
			}
			return events < 0 || !proc.Alive(command.Process.Pid)
		})
		peaks = append(peaks, peakKiB(command.Process.Pid))
		_ = command.Process.Kill() // how it ended is checked next
		if _ = command.Wait(); !reached || command.ProcessState.ExitCode() != -1 {
			t.Fatalf("it was to be killed in round %d, and ended with %v", round, command.ProcessState)
		}
		if !eventually(func() bool { return follower.Each(func(state.Event) {}) == nil && !follower.Run.Live }) {
			t.Fatal("the killed run still holds its lock")
		}
		args = []string{"resume", "count"}
	}
	if output, code := w.run(binary, args...); code != int(cli.ExitGate) {
		t.Fatalf("exit %d: %s", code, output[max(0, len(output)-2000):])
	}
	if _, code := w.run(binary, "approve", "count"); code != 0 || w.read("repo/a.txt") != "500\n" {
		t.Fatalf("approve exited %d, and a.txt is %q", code, w.read("repo/a.txt"))
	}

	must(follower.Each(func(state.Event) {}))
	run := follower.Run
	const assumptions = 15 + 49
	if len(run.Rounds) != 500 || len(run.Recap()) != assumptions || len(run.Calls) > 500+21+len(peaks) {
		t.Errorf("%d rounds, %d assumptions and %d calls", len(run.Rounds), len(run.Recap()), len(run.Calls))
	}
	sizes := map[int]int{}
	for line := range strings.Lines(w.read("seen/sizes")) {
		var round, size int
		if _, err := fmt.Sscan(line, &round, &size); err == nil {
			sizes[round] = max(sizes[round], size)
		}
	}
	const digits = 64 // round numbers get longer, and nothing else may
	for round := 20; round <= 500; round++ {
		if sizes[round] == 0 || sizes[round] > sizes[20]+digits {
			t.Fatalf("the prompt is %d bytes in round 20, and %d in round %d", sizes[20], sizes[round], round)
		}
	}
	// The reports come to 10 MB. What the run holds is exact; a peak varies by a third with the collector's timing.
	held, err := json.Marshal(run)
	median := func(kib []int) int { return slices.Sorted(slices.Values(kib))[len(kib)/2] }
	early, late := median(peaks[3:8]), median(peaks[len(peaks)-5:])
	if err != nil || len(held) > 3<<20 || early == 0 || late > early*4/3 {
		t.Errorf("memory is not flat (%v)", err)
	}
	t.Logf("prompt: %d bytes in round 20, %d in round 500; the run holds %d bytes; peak KiB: %v", sizes[20], sizes[500], len(held), peaks)
}

func peakKiB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	number, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.Atoi(strings.TrimSpace(number))
	return kib
}
