package tests

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// A terminal that does not answer such a question holds up every command for seconds.
func TestStartingAsksTheTerminalNothing(t *testing.T) {
	t.Parallel()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	defer func() { _ = screen.Close() }()
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)

	cmd := exec.Command(testenv.Bin(t, "bulkhead"), "--version")
	cmd.Env, cmd.Stdin, cmd.Stdout = []string{"TERM=xterm"}, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Run())
	require.NoError(t, terminal.Close())

	shown, _ := io.ReadAll(screen) // It ends in an error, once nobody has the terminal open.
	require.NotEmpty(t, shown)
	require.NotContains(t, string(shown), "\x1b")
}
