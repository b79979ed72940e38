//go:build unix

package tests

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testprovider/journal"
)

const chaosSeed = 234

var chaosName = regexp.MustCompile(`(kept|doomed)-(topic|acl)-\d+`)

// chaos kills workers while they wait for the sandbox, before or after their request takes effect. Its choices follow
// from the seed, the round and the request, and so not from the order in which requests happen to arrive.
type chaos struct {
	*faultyStack

	mu     sync.Mutex
	round  int
	killed map[int]bool
	// The kills, by what the worker was doing for the request's resource.
	inWrites, inReads int
}

func (c *chaos) hook(after bool) sandbox.Hook {
	return sandbox.Hook{After: after, Do: func(r sandbox.Request, gone <-chan struct{}) {
		if c.strike(r, after) {
			<-gone
		}
	}}
}

func (c *chaos) strike(r sandbox.Request, after bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	name, odds := chaosName.FindString(r.Path+" "+r.Query+" "+r.Body), byte(2)
	if r.Write {
		odds = 20
	}
	draw := sha256.Sum256(fmt.Append(nil, chaosSeed, c.round, name, r.Method, r.Path, after))
	if name == "" || draw[0] >= odds {
		return false
	}

	entries, err := journal.Read(c.journalPath)
	assert.NoError(c.t, err)
	for _, call := range slices.Backward(entries) {
		if call.Name != name {
			continue
		}
		// Where a create and the read after it both die, the record is unconfirmed, and by design deleting it
		// deletes nothing. So the reads of what is to be deleted are spared.
		reading := call.Operation == "read"
		if call.Done || c.killed[call.PID] || reading && strings.HasPrefix(name, "doomed") {
			return false
		}
		assert.NoError(c.t, syscall.Kill(call.PID, syscall.SIGKILL))
		c.killed[call.PID] = true
		if reading {
			c.inReads++
		} else {
			c.inWrites++
		}
		return true
	}
	return false
}

// up runs one round and returns the number of operations, each of which must end in success or a coded error.
func (c *chaos) up(program string) int {
	c.mu.Lock()
	c.round++
	c.mu.Unlock()
	c.setProgram(program)
	log := filepath.Join(c.t.TempDir(), "events")
	c.Try("up", "--parallel", "20", "--continue-on-error", "--event-log", log)
	events, err := os.ReadFile(log)
	require.NoError(c.t, err)

	type step struct {
		Metadata struct{ URN, Op, Type string }
	}
	var begun []string
	succeeded, errorsOf := map[string]bool{}, map[string]string{}
	for line := range bytes.Lines(events) {
		var e struct {
			ResourcePreEvent, ResOutputsEvent step
			DiagnosticEvent                   struct{ URN, Severity, Message string }
		}
		require.NoError(c.t, json.Unmarshal(line, &e))
		if m := e.ResourcePreEvent.Metadata; strings.HasPrefix(m.Type, "confluentcloud:") && m.Op != "same" {
			begun = append(begun, m.URN)
		}
		succeeded[e.ResOutputsEvent.Metadata.URN] = true
		if e.DiagnosticEvent.Severity == "error" {
			errorsOf[e.DiagnosticEvent.URN] += e.DiagnosticEvent.Message
		}
	}
	for _, urn := range begun {
		if !succeeded[urn] || errorsOf[urn] != "" {
			assert.Regexp(c.t, `BH2002: the provider was killed`, errorsOf[urn], urn)
		}
	}
	return len(begun)
}

func TestChaos(t *testing.T) {
	t.Parallel()
	program := func(retention int, kinds ...string) string {
		return fmt.Sprintf(`for (const kind of "%s".split(" ")) for (let i = 0; i < 44; i++) {
			topic(kind + "-topic-" + i, {config: {"retention.ms": "%d"}});
			acl(kind + "-acl-" + i);
		}`, strings.Join(kinds, " "), retention)
	}
	c := &chaos{faultyStack: newFaultyStack(t, ""), killed: map[int]bool{}}
	c.SetEnv("PULUMI_DEBUG_COMMANDS", "true")   // For --event-log.
	c.SetEnv("PULUMI_SKIP_CHECKPOINTS", "true") // Saves the state once a run rather than at each step.
	c.SetEnv("PULUMI_EXPERIMENTAL", "true")
	spareBefore, spareAfter := c.cloud.Hook(c.hook(false)), c.cloud.Hook(c.hook(true))

	operations := c.up(program(1000, "kept", "doomed"))
	operations += c.up(program(2000, "kept", "doomed"))
	operations += c.up(program(3000, "kept"))
	operations += c.up(program(4000, "kept", "doomed"))
	spareBefore()
	spareAfter()

	t.Logf("%d operations, %d kills in writes, %d in reads", operations, c.inWrites, c.inReads)
	assert.GreaterOrEqual(t, operations, 500)
	assert.GreaterOrEqual(t, c.inWrites, 50)
	assert.Positive(t, c.inReads)
	c.setProgram(program(5000, "kept"))
	c.Up()
	assert.Len(t, c.assertNothingUntracked().Managed(), 88)
	for _, topic := range c.cloud.State().Topics {
		assert.Equal(t, "5000", topic.Config["retention.ms"], topic.Name)
	}
	c.NoChanges()
	c.assertNoWorkerLeft()
}
