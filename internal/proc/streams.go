package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// drainLimit is more than a pipe can hold. It bounds the last read when a
// process that we cannot end keeps writing.
const drainLimit = 2 << 20

// terminalRead is about the most that one read of a terminal gives. After such
// a read more is likely to be ready, and one large delivery costs less than many.
const terminalRead = 4000

// streams connects a child's stdin, stdout and stderr to a Command.
type streams struct {
	// child holds the child's ends. They stay open here until the output is
	// drained, because macOS discards what a closed terminal still holds.
	child   [3]*os.File
	input   io.Reader
	stdin   *os.File
	outputs []output
	files   []*os.File

	copying sync.WaitGroup
	wrote   atomic.Bool
	failed  chan struct{} // closed when a writer fails
	writing sync.Mutex
	err     error // guarded by writing
}

type output struct {
	from *os.File
	to   io.Writer
}

func openStreams(c Command) (*streams, error) {
	s := &streams{input: c.Stdin, failed: make(chan struct{})}
	err := errors.Join(s.openInput(), s.openOutput(1, c.Stdout, c.PTY))
	if !c.PTY && sameWriter(c.Stdout, c.Stderr) {
		s.child[2] = s.child[1] // one pipe keeps the two in order
	} else {
		err = errors.Join(err, s.openOutput(2, c.Stderr, false))
	}
	if err != nil {
		s.close()
		return nil, fmt.Errorf("cannot connect to %s: %w", c.Argv[0], err)
	}
	return s, nil
}

func sameWriter(a, b io.Writer) bool {
	return (a == nil || reflect.ValueOf(a).Comparable()) && a == b
}

func (s *streams) openInput() (err error) {
	if s.input == nil {
		s.child[0], err = os.Open(os.DevNull)
	} else {
		s.child[0], s.stdin, err = os.Pipe()
	}
	s.files = append(s.files, s.child[0], s.stdin)
	return err
}

func (s *streams) openOutput(fd int, to io.Writer, terminal bool) error {
	open := os.Pipe
	if terminal {
		open = openTerminal
	}
	ours, theirs, err := open()
	if err != nil {
		return err
	}
	if to == nil {
		to = io.Discard
	}
	s.child[fd] = theirs
	s.outputs = append(s.outputs, output{ours, to})
	s.files = append(s.files, ours, theirs)
	return nil
}

// openTerminal returns a raw terminal whose master honours read deadlines.
func openTerminal() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		slave.Close()
		return nil, nil, err
	}
	_, err = term.MakeRaw(int(slave.Fd()))
	err = errors.Join(err, pty.Setsize(slave, &pty.Winsize{Rows: 50, Cols: 200}), unix.SetNonblock(fd, true))
	master = os.NewFile(uintptr(fd), blocking.Name())
	if err != nil {
		closeAll(master, slave)
		return nil, nil, err
	}
	return master, slave, nil
}

// start begins copying, once the child has its ends.
func (s *streams) start() {
	s.child[0].Close()
	if s.input != nil {
		// Never waited for: the reader may block, and the child need not read.
		go func() {
			_, _ = io.Copy(s.stdin, s.input)
			s.stdin.Close()
		}()
	}
	for _, o := range s.outputs {
		s.copying.Go(func() { s.copy(o) })
	}
}

func (s *streams) copy(o output) {
	raw, err := o.from.SyscallConn()
	if err != nil {
		return
	}
	buf := make([]byte, 64<<10)
	for err == nil {
		var n int
		if n, err = o.from.Read(buf); n >= terminalRead {
			_ = raw.Control(func(fd uintptr) { n += readReady(fd, buf[n:]) })
		}
		s.deliver(o.to, buf[:n])
	}
	// The child is gone, so all it wrote is in the kernel: take what is there
	// and do not wait for an end of file.
	_ = raw.Control(func(fd uintptr) {
		for left, n := drainLimit, len(buf); left > 0 && n == len(buf); left -= n {
			n = readReady(fd, buf)
			s.deliver(o.to, buf[:n])
		}
	})
}

// readReady fills buf as far as it can without waiting for the writer.
func readReady(fd uintptr, buf []byte) (filled int) {
	for filled < len(buf) {
		n, err := readNow(fd, buf[filled:])
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if n <= 0 {
			break
		}
		filled += n
	}
	return filled
}

func (s *streams) deliver(to io.Writer, data []byte) {
	if len(data) == 0 {
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	s.wrote.Store(true)
	if s.err != nil {
		return
	}
	if _, err := to.Write(data); err != nil {
		s.err = fmt.Errorf("cannot keep the command's output: %w", err)
		close(s.failed)
	}
}

// active reports whether there was output since the last call. A slow writer
// counts as output: the child is waiting for us.
func (s *streams) active() bool {
	if !s.writing.TryLock() {
		return true
	}
	defer s.writing.Unlock()
	return s.wrote.Swap(false)
}

// finish delivers the remaining output of a child that has ended.
func (s *streams) finish() error {
	for _, o := range s.outputs {
		if o.from.SetReadDeadline(time.Now()) != nil {
			closeAll(s.child[:]...) // no deadlines here; end of file has to do
		}
	}
	s.copying.Wait()
	return s.err
}

func (s *streams) close() { closeAll(s.files...) }

// closeAll accepts nil and closed files.
func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}
