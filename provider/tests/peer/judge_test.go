package peer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// outcome is how things stand after one command. Ids, secrets and addresses that differ from run to run are replaced
// by placeholders, so two outcomes can be compared as they are.
type outcome struct {
	ExitCode int
	// Changes holds the lines of the CLI's summary, such as "+ 3 created".
	Changes []string
	// Warnings and Errors hold the first line of each message.
	Warnings, Errors []string
	// Code is the program that an import generated.
	Code string

	// Objects holds what the server has, as JSON by kind and name. A name has two entries if it was created twice.
	Objects map[string][]string
	// Untracked names the objects that the stack made and has no record of, and Stale the records that have no object.
	Untracked, Stale []string

	// Records holds each resource of the state by its type and name.
	Records map[string]record
	// Pending names the resources with a pending operation, and Unfinished those with init errors.
	Pending, Unfinished []string

	// Shown names the secrets in the command's output, and InClear the places where the state has one unencrypted.
	Shown, InClear []string
}

// record holds a resource's id, inputs and outputs by their paths, such as "outputs.environment.id".
type record map[string]value

type value struct {
	JSON   string
	Secret bool
}

// difference is one way in which our outcome is not the peer's.
type difference struct {
	Dimension, Detail string
	Worse             bool
}

func (d difference) String() string { return d.Dimension + ": " + d.Detail }

// judge lists the differences between two outcomes of the same command.
//
// The peer is the measure of what the server and the state should hold, but only while it is sound: once it has
// failed where we did not, or lost track of an object, those differences are listed and not held against us.
func judge(peer, ours outcome) []difference {
	var found verdict
	if peer.ExitCode != ours.ExitCode {
		found.add("exit status", ours.ExitCode != 0, "%d, the peer's is %d", ours.ExitCode, peer.ExitCode)
	}
	found.faults("warning", peer.Warnings, ours.Warnings)
	found.faults("error", peer.Errors, ours.Errors)
	found.faults("untracked", peer.Untracked, ours.Untracked)
	found.faults("doubled", doubled(peer), doubled(ours))
	found.faults("stale record", peer.Stale, ours.Stale)
	found.faults("pending operation", peer.Pending, ours.Pending)
	found.faults("init error", peer.Unfinished, ours.Unfinished)
	found.faults("secret shown", peer.Shown, ours.Shown)
	found.faults("secret in clear", peer.InClear, ours.InClear)
	if peer.Code != ours.Code {
		found.add("generated code", ours.Code == "", "%q, the peer's is %q", ours.Code, peer.Code)
	}

	sound := (peer.ExitCode == 0 || ours.ExitCode != 0) && len(peer.Untracked)+len(peer.Stale)+len(doubled(peer)) == 0
	if !slices.Equal(peer.Changes, ours.Changes) {
		found.add("changes", sound, "%q, the peer's are %q", ours.Changes, peer.Changes)
	}
	for _, name := range keys(peer.Objects, ours.Objects) {
		if theirs, mine := peer.Objects[name], ours.Objects[name]; !slices.Equal(theirs, mine) {
			found.add("object", sound, "%s is %s, the peer's is %s",
				name, orAbsent(strings.Join(mine, " and ")), orAbsent(strings.Join(theirs, " and ")))
		}
	}
	for _, name := range keys(peer.Records, ours.Records) {
		found.records(name, peer.Records[name], ours.Records[name], sound)
	}
	return found
}

type verdict []difference

func (v *verdict) add(dimension string, worse bool, format string, args ...any) {
	*v = append(*v, difference{dimension, fmt.Sprintf(format, args...), worse})
}

// faults compares two lists of things that nobody wants. Each that only we have is worse, and repeats count.
func (v *verdict) faults(dimension string, peer, ours []string) {
	peer = slices.Clone(peer)
	for _, fault := range ours {
		if i := slices.Index(peer, fault); i >= 0 {
			peer = slices.Delete(peer, i, i+1)
		} else {
			v.add(dimension, true, "only ours: %s", fault)
		}
	}
	for _, fault := range peer {
		v.add(dimension, false, "only the peer's: %s", fault)
	}
}

// records allows ours to hold more values than the peer's. A value that is secret in ours alone is worse too: it
// hides what a program exports, and Go's plain lookups fail on it.
func (v *verdict) records(name string, peer, ours record, sound bool) {
	switch {
	case ours == nil:
		v.add("record", sound, "%s is missing", name)
		return
	case peer == nil:
		v.add("record", sound, "%s is only in our state", name)
		return
	}
	for _, path := range keys(peer, ours) {
		switch theirs, mine := peer[path], ours[path]; {
		case theirs.JSON != mine.JSON:
			v.add("value", sound && theirs.JSON != "", "%s %s is %s, the peer's is %s",
				name, path, orAbsent(mine.JSON), orAbsent(theirs.JSON))
		case theirs.Secret && !mine.Secret:
			v.add("secrecy", true, "%s %s is plain, the peer's is secret", name, path)
		case mine.Secret && !theirs.Secret:
			v.add("secrecy", true, "%s %s is secret, the peer's is plain", name, path)
		}
	}
}

func doubled(o outcome) []string {
	return slices.DeleteFunc(keys(o.Objects, nil), func(name string) bool { return len(o.Objects[name]) < 2 })
}

// keys lists the keys of both maps, sorted.
func keys[V any](a, b map[string]V) []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(all)
	return slices.Compact(all)
}

func orAbsent(text string) string { return cmp.Or(text, "absent") }

// exception is a difference that we make on purpose.
type exception struct {
	// Step and Difference are regular expressions, for "scenario/step" and for the difference as it is logged.
	Step, Difference string
	Reason           string
}

// excuse gives the reason for a difference in a step, or "" if it is not deliberate.
func excuse(exceptions []exception, step string, d difference) string {
	for _, e := range exceptions {
		if regexp.MustCompile(e.Step).MatchString(step) && regexp.MustCompile(e.Difference).MatchString(d.String()) {
			return e.Reason
		}
	}
	return ""
}
