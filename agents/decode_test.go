package agents

import (
	"bytes"
	"encoding/json"
	"flag"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/agents/internal/transport"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

func seeded(t *testing.T, property func(*rapid.T)) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	_ = flag.Set("rapid.nofailfile", "true")
	rapid.Check(t, property)
}

func decoderOf(name string, t *transcript) transport.Decoder {
	if speaksACP(name) {
		return new(invocation).speakACP(Request{}).start(t)
	}
	cli, ok := builtins[name]
	if !ok {
		cli = command{}
	}
	return cli.(interface {
		decoder(*transcript) transport.Decoder
	}).decoder(t)
}

// decode reads stdout, written size bytes at a time, of a process that then exits with 0.
func decode(t fataler, agent string, stdout []byte, size int) outcome {
	var out outcome
	tr := newTranscript(func(e Event) {
		checkEvent(t, e)
		out.events = append(out.events, e)
	})
	tr.wantsStructured = true
	d, result := decoderOf(agent, tr), proc.Result{Ending: proc.Exited}
	for piece := range slices.Chunk(stdout, size) {
		_, _ = d.Write(piece)
	}
	if failure := tr.judge(Request{}, result, "", d.End(result)); failure != nil {
		out.failure = *failure
	} else {
		out.Reply = tr.reply
	}
	checkText(t, out.Text, maxReply)
	return out
}

func FuzzStream(f *testing.F) {
	for _, path := range recordedStreams(f) {
		f.Add([]byte(read(f, path)), uint8(7))
	}
	f.Fuzz(func(t *testing.T, stdout []byte, size uint8) {
		for _, agent := range everyAgent {
			got := decode(t, agent, stdout, int(size)+1)
			if got.failure.Kind == "" && got.Text == "" && got.Structured == nil {
				t.Errorf("%s: success with no reply", agent)
			}
			if got.Structured != nil && !json.Valid(got.Structured) {
				t.Errorf("%s: structured output %q", agent, got.Structured)
			}
		}
	})
}

func TestNoiseAndChunkingChangeNothingAndTruncationNeverPasses(t *testing.T) {
	paths := recordedStreams(t)
	noise := rapid.SampledFrom([]string{"", "warning: x", "\x1b[31m\xff\"", `{"type":"new","message":[1]}`, `{"cut`, "[]", "null"})
	seeded(t, func(r *rapid.T) {
		path := rapid.SampledFrom(paths).Draw(r, "path")
		agent, stream := strings.Split(path, "/")[1], read(t, path)
		var noisy strings.Builder
		for line := range strings.Lines(stream) {
			noisy.WriteString(noise.Draw(r, "noise") + "\n" + strings.TrimSuffix(line, "\n") + "\r\n")
		}
		want := decode(r, agent, []byte(stream), len(stream))
		got := decode(r, agent, []byte(noisy.String()), rapid.IntRange(1, 500).Draw(r, "size"))
		if got.Text != want.Text || got.failure.Kind != want.failure.Kind || got.shown() != want.shown() {
			r.Fatalf("got %+v, want %+v", got, want)
		}
		cut := rapid.IntRange(0, len(stream)-2).Draw(r, "cut")
		if got := decode(r, agent, []byte(stream[:cut]), 100); got.failure.Kind == "" && !strings.Contains(path, "two-results") {
			r.Fatalf("a stream cut at %d passed: %+v", cut, got)
		}
	})
}

func TestPlainTextIsCleanedTheSameHoweverItArrives(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "世", "😀", "\n", "\x1b[1;31m", "\x1b]0;title\a"})
	seeded(t, func(r *rapid.T) {
		stdout := strings.Join(rapid.SliceOf(piece).Draw(r, "stdout"), "") + ".\n"
		if got := decode(r, "mine", []byte(stdout), rapid.IntRange(1, 9).Draw(r, "size")); got.shown() != text.Clean(stdout) {
			r.Fatalf("%q was shown as %q", stdout, got.shown())
		}
	})
}

func TestHugeLinesAreReadInLittleMemory(t *testing.T) {
	megabyte, objects := bytes.Repeat([]byte("x"), 1<<20), bytes.Repeat([]byte("{},"), 1<<20)
	forEveryAgent(t, func(t *testing.T, name string) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		tr := newTranscript(func(e Event) { checkEvent(t, e) })
		d := decoderOf(name, tr)
		write := func(start string, middle []byte, times int, end string) {
			_, _ = d.Write([]byte(start))
			for range times {
				for piece := range slices.Chunk(middle, 4096) {
					_, _ = d.Write(piece)
				}
			}
			_, _ = d.Write([]byte(end))
		}
		if name != "mine" {
			write("", megabyte, 8, "\n")
			write(`{"type":"user","message":{"content":[`, objects, 1, "{}]}}\n")
		}
		start, end, _ := strings.Cut(replying(name, "first|last"), "|")
		write(start, megabyte, 70, end)
		d.End(proc.Result{Ending: proc.Exited})

		reply := tr.reply.Text
		checkText(t, reply, maxReply)
		if !strings.HasPrefix(reply, "firstxx") || !strings.HasSuffix(reply, "xxlast") || !strings.Contains(reply, "bytes cut") {
			t.Errorf("reply %q, failure %v", text.Ends(reply, 200), tr.failure)
		}
		// Everything allocated, freed or not, is less than the line.
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 50<<20 {
			t.Errorf("allocated %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	})
}
