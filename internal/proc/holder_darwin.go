package proc

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// MayHold reports whether a live process may hold a lock file: one that has it open, or the named program, wherever it
// is at work. In doubt it says yes.
func MayHold(ctx context.Context, lock, program string, _ []string) bool {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil || slices.ContainsFunc(table, func(p unix.KinfoProc) bool { return unix.ByteSliceToString(p.Proc.P_comm[:]) == program }) {
		return true
	}
	var said strings.Builder
	result, err := Run(ctx, Command{Argv: []string{"/usr/sbin/lsof", "-t", "--", lock}, Stdout: &said, Stderr: &said, Timeout: 10 * time.Second})
	return err != nil || result.ExitCode != 1 || said.Len() > 0
}
