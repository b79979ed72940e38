package crash_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
)

func recovered(f func()) (death *crash.Error) {
	defer func() { death = crash.Recovered(recover()) }()
	f()
	return nil
}

func writeToNilMap() {
	var m map[string]int
	m["a"] = 1 //nolint:staticcheck // The fault under test.
}

func TestTheTopFrameIsWhereThePanicBegan(t *testing.T) {
	for _, f := range []func(){writeToNilMap, func() {
		defer func() { panic(recover()) }()
		writeToNilMap()
	}} {
		frame, ok := recovered(f).Top()
		require.True(t, ok)
		require.Regexp(t, `^crash_test\.writeToNilMap \(crash_test\.go:\d+\)$`, frame.String())
	}
}

func TestAReportQuotesOnlyTheRuntime(t *testing.T) {
	for want, f := range map[string]func(){"entry in nil map": writeToNilMap, "withheld": func() { panic("hunter2") }} {
		path, err := recovered(f).WriteReport(t.TempDir(), "create", "test_queue")
		require.NoError(t, err)
		report, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(report), want)
		require.NotRegexp(t, "hunter2|0x", string(report))
	}
}

func TestAReportGivesTheCauseOfAKillOrAHang(t *testing.T) {
	for kind, cause := range map[crash.Kind]string{crash.Killed: "signal 15 (terminated)", crash.Hang: "no answer within 5s"} {
		path, err := (&crash.Error{Kind: kind, Cause: cause}).WriteReport(t.TempDir(), "create", "test_queue")
		require.NoError(t, err)
		report, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(report), cause)
	}
}

func TestOnlyTheNewestReportsAreKept(t *testing.T) {
	dir, death := t.TempDir(), recovered(writeToNilMap)
	var paths []string
	for range crash.ReportsKept + 3 {
		path, err := death.WriteReport(dir, "read", "test_queue")
		require.NoError(t, err)
		paths = append(paths, path)
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, crash.ReportsKept)
	require.NoFileExists(t, paths[0])
	require.FileExists(t, paths[len(paths)-1])
}
