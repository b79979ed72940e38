// Package peer compares our plugin, on Confluent's binary, with pulumi-confluentcloud. Each scenario runs once on
// either plugin, through the real CLI and on a sandbox of its own, and fails wherever ours ends worse.
//
// scenarios_test.go says what is run, record_test.go what is noted after each command, judge_test.go what counts as
// worse, and deliberate_test.go where we differ on purpose.
package peer

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

const (
	// peerVariable holds the path of pulumi-confluentcloud's plugin.
	peerVariable = "BULKHEAD_TEST_PEER"
	pluginName   = "pulumi-resource-confluentcloud"
)

func TestNeverWorseThanThePeer(t *testing.T) {
	if os.Getenv(peerVariable) == "" || !pulumitest.Vendor() {
		t.Skipf("skipped: the comparison needs Confluent's binary in %s and the peer's plugin in %s",
			pulumitest.UpstreamVariable, peerVariable)
	}
	require.FileExists(t, os.Getenv(peerVariable))
	require.True(t, filepath.IsAbs(os.Getenv(peerVariable)), "%s must be an absolute path", peerVariable)
	ours, peer := filepath.Dir(testenv.Bin(t, pluginName)), t.TempDir()
	require.NoError(t, os.Symlink(os.Getenv(peerVariable), filepath.Join(peer, pluginName)))

	for _, scenario := range scenarios {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			theirs, mine := &side{plugin: peer, peer: peer}, &side{plugin: ours, peer: peer}
			var both sync.WaitGroup
			both.Go(func() { t.Run("peer", func(t *testing.T) { theirs.play(t, scenario) }) })
			both.Go(func() { t.Run("ours", func(t *testing.T) { mine.play(t, scenario) }) })
			both.Wait()

			require.NotEmpty(t, theirs.steps)
			logged := map[string]bool{}
			for i := range min(len(theirs.steps), len(mine.steps)) {
				compare(t, scenario.name, theirs.steps[i], mine.steps[i], logged)
			}
			require.Equal(t, len(theirs.steps), len(mine.steps), "one side ended early")
		})
	}
}

// compare fails the test on each difference in a step that is worse and not deliberate. It logs the others, unless an
// earlier step has.
func compare(t *testing.T, scenario string, peer, ours step, logged map[string]bool) {
	t.Helper()
	var worse, other []string
	excused := map[string][]string{}
	for _, d := range judge(peer.outcome, ours.outcome) {
		switch reason := excuse(deliberate, scenario+"/"+ours.name, d); {
		case d.Worse && reason == "":
			worse = append(worse, d.String())
		case logged[d.String()]:
		case reason != "":
			excused[reason] = append(excused[reason], d.String())
		default:
			other = append(other, d.String())
		}
		logged[d.String()] = true
	}
	list := func(lines []string) string { return "\n  " + strings.Join(lines, "\n  ") }
	for _, reason := range keys(excused, nil) {
		t.Logf("%s: deliberate. %s%s", ours.name, reason, list(excused[reason]))
	}
	if len(other) > 0 {
		t.Logf("%s: different, and no worse%s", ours.name, list(other))
	}
	if len(worse) > 0 {
		t.Errorf("%s: WORSE%s\nOur output:\n%s\nThe peer's:\n%s", ours.name, list(worse), ours.output, peer.output)
	}
}
