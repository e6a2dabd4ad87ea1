// Command bench measures a built loopgate from outside, beside loopAI and the bare floor. Every agent is a script.
// docs/performance.md gives the method of each row.
//
//	go run ./bench [-binary bin/loopgate] [ROW...]
//
// Layer: programs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A row measures one goal, or several that share their set-up. It stops at the first error: see check.
type row struct {
	name    string
	measure func(*lab) []figure
}

var rows = []row{
	{"gate", gate},
	{"startup", startup},
	{"latency", latency},
	{"flood", flood},
	{"scale", scale},
	{"prompt", promptGrowth},
	{"stats", stats},
	{"queue", queue},
}

func main() {
	if playAgent() {
		return
	}
	binary := flag.String("binary", "bin/loopgate", "the loopgate to measure")
	flag.Parse()
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			fmt.Fprintf(os.Stderr, "bench: there is no row %q; choose from %s\n", name, strings.Join(names, ", "))
			os.Exit(2)
		}
	}
	chosen := slices.DeleteFunc(rows, func(r row) bool { return flag.NArg() > 0 && !slices.Contains(flag.Args(), r.name) })
	if err := run(*binary, chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run fails if a row cannot be measured. A missed goal is a result.
func run(binary string, chosen []row) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	l := &lab{ctx: ctx}
	defer l.close()
	if err := attempt(func() { l.open(binary) }); err != nil {
		return err
	}
	var figures []figure
	var failures []error
	for _, r := range chosen {
		began := time.Now()
		fmt.Fprintf(os.Stderr, "measuring %s", r.name)
		if err := attempt(func() { figures = append(figures, r.measure(l)...) }); err != nil {
			failures = append(failures, fmt.Errorf("%s was not measured: %w", r.name, err))
		}
		fmt.Fprintf(os.Stderr, " (%s)\n", time.Since(began).Round(time.Second))
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
	}
	fmt.Printf("\n%s\n%s", table(figures), l.conditions)
	return errors.Join(failures...)
}

type stopped struct{ error }

// check ends the row that is being measured, as a test's Fatal does.
func check(err error) {
	if err != nil {
		panic(stopped{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func attempt(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stopped:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}
