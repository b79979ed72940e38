package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

const (
	codeMissing       diag.Code = "BH1001"
	codeOverridden    diag.Code = "BH1002"
	codeLikelyMissing diag.Code = "BH1005"
)

// checkNeeds reports all that the inputs lack as one diagnostic, each value that the provider overrides, and each
// value in use that fails a check.
func (s scope) checkNeeds() []diag.Diagnostic {
	var missing []*Need
	var ds []diag.Diagnostic
	for _, need := range s.entry.needs {
		switch r := s.resolve(need); {
		case r.err != nil:
			ds = append(ds, broken(need.name, r.err))
		case !r.missing():
			ds = slices.Concat(ds, s.checkValues(need, s.items(need, r)), s.overridden(need, r))
		case need.Optional:
		case !need.Warning:
			missing = append(missing, need)
		default:
			// Every resource of the provider lacks it alike, so once is enough.
			if _, warned := s.Settings.warned.LoadOrStore(need, true); !warned {
				d := s.missing([]*Need{need})
				d.Code, d.Warning = codeLikelyMissing, true
				ds = append(ds, d)
			}
		}
	}
	if slices.ContainsFunc(missing, func(need *Need) bool { return !need.Kept }) {
		ds = slices.Insert(ds, 0, s.missing(missing))
	}
	return ds
}

// checkKeptNeeds reports what checkNeeds let pass because a state might have held it.
func (s scope) checkKeptNeeds() []diag.Diagnostic {
	missing := slices.DeleteFunc(slices.Clone(s.entry.needs), func(need *Need) bool {
		return !need.Kept || need.Optional || !s.resolve(need).missing()
	})
	if len(missing) == 0 {
		return nil
	}
	return []diag.Diagnostic{s.missing(missing)}
}

// items names each value of a resolved need by the place that it comes from.
func (s scope) items(need *Need, r resolution) []item {
	items := make([]item, len(r.values))
	for i, value := range r.values {
		if path := need.Values[i].Attribute; r.source == fromResource {
			items[i] = item{name: s.attribute(path), path: path, value: value}
		} else {
			items[i] = item{name: "the provider's " + s.setting(r.settings[i]), value: value}
		}
	}
	return items
}

// checkValues gives each value the first of the need's checks that it fails.
func (s scope) checkValues(need *Need, items []item) []diag.Diagnostic {
	var ds []diag.Diagnostic
	for _, it := range items {
		for _, check := range need.Checks {
			if found := s.checkItem(check, it); found != nil {
				ds = append(ds, found...)
				break
			}
		}
	}
	return ds
}

func (s scope) missing(needs []*Need) diag.Diagnostic {
	var names, help []string
	for _, need := range needs {
		var places []string
		name := need.What
		if need.Attribute != "" {
			name = s.attribute(need.Attribute)
			places = append(places, name)
		}
		if settings := s.providerPlaces(need); settings != "" {
			places = append(places, settings)
		}
		line := "set " + strings.Join(places, ", or ")
		if need.Attribute != "" && s.resolve(need).source == fromProvider {
			line = fmt.Sprintf("set %s: %s is ignored while the provider has its %s settings",
				s.providerPlaces(need), name, s.Settings.provider.Groups[need.Group].Title)
		}
		names, help = append(names, name), append(help, line)
	}
	return diag.Diagnostic{
		Code:     codeMissing,
		Headline: fmt.Sprintf("%s %s missing", join(names, "and"), isAre(names)),
		Path:     attributePath(needs[0].Attribute),
		Why:      fmt.Sprintf("%s cannot be reached without %s", s.typeName(), whats(needs)),
		Help:     strings.Join(append(help, s.groupNotes(needs)...), "\n"),
	}
}

func whats(needs []*Need) string {
	return join(each(needs, func(n *Need) string { return n.What }), "and")
}

// providerPlaces names the settings that give a need, or is "" where none does.
func (s scope) providerPlaces(need *Need) string {
	var parts []string
	for _, value := range need.Values {
		if len(value.Settings) > 0 {
			parts = append(parts, join(each(value.Settings, s.settable), "or"))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "the provider's " + join(parts, "and")
}

// groupNotes warns that following only one line of the help would leave a group half set.
func (s scope) groupNotes(needs []*Need) []string {
	var notes []string
	for _, need := range needs {
		state := s.Settings.groups[need.Group]
		if state.complete() || len(state.members) <= len(need.Values) {
			continue
		}
		members := each(state.members, func(member string) string {
			return join(each(strings.Split(member, "|"), s.setting), "or")
		})
		if note := "on the provider, " + join(members, "and") + " work only all together"; !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func (s scope) overridden(need *Need, r resolution) []diag.Diagnostic {
	if r.source != fromProvider {
		return nil
	}
	for i, own := range need.own(s.Self) {
		mine, known := own.(string)
		theirs, _ := r.values[i].(string)
		if !known || mine == "" || strings.TrimRight(mine, "/") == strings.TrimRight(theirs, "/") {
			continue
		}
		attribute, setting := s.attribute(need.Values[i].Attribute), s.setting(r.settings[i])
		why := fmt.Sprintf("the resource has %s and the provider has %s; the provider wins", quote(mine), quote(theirs))
		if need.Secret {
			why = "the two differ, and the provider wins"
		}
		return []diag.Diagnostic{{
			Code: codeOverridden, Warning: true,
			Headline: fmt.Sprintf("%s is overridden by the provider's %s", attribute, setting),
			Path:     attributePath(need.Attribute),
			Why:      why,
			Help:     "remove one of the two, or give this resource a provider of its own",
		}}
	}
	return nil
}
