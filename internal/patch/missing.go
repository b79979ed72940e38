package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/internal/tfvalue"
)

const (
	codeMissing       diag.Code = "BH1001"
	codeOverridden    diag.Code = "BH1002"
	codeImportMissing diag.Code = "BH1004"
	codeLikelyMissing diag.Code = "BH1005"
)

// checkNeeds reports all that the inputs lack as one diagnostic, and each value that the provider overrides.
func (s scope) checkNeeds() []diag.Diagnostic {
	var missing []*Need
	var ds []diag.Diagnostic
	for _, need := range s.entry.needs {
		switch r := need.resolve(s.Settings, s.Self); {
		case !r.missing():
			ds = append(ds, s.overridden(need, r)...)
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
	if len(missing) > 0 {
		ds = slices.Insert(ds, 0, s.missing(missing))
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
		if need.Attribute != "" && need.resolve(s.Settings, s.Self).source == fromProvider {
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

// providerPlaces words the settings that give a need, or is "" where none does.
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

// checkImport reports all that an import lacks. An import has no inputs, so variables take their place.
func (s scope) checkImport() []diag.Diagnostic {
	var missing []*Need
	var help []string
	for _, need := range s.entry.needs {
		if need.resolve(s.Settings, nil).source != fromResource {
			continue
		}
		var unset []string
		for _, value := range need.Values {
			isSet := func(name string) bool { return !tfvalue.IsEmpty(s.Settings.environment[name]) }
			if len(value.Import) > 0 && (s.entry.ImportNeedsProvider || !slices.ContainsFunc(value.Import, isSet)) {
				unset = append(unset, join(value.Import, "or"))
			}
		}
		if len(unset) == 0 {
			continue
		}
		places := []string{join(unset, "and"), s.providerPlaces(need)}
		if s.entry.ImportNeedsProvider {
			places = places[1:]
		}
		places = slices.DeleteFunc(places, func(place string) bool { return place == "" })
		missing, help = append(missing, need), append(help, "set "+strings.Join(places, ", or "))
	}
	if len(missing) == 0 {
		return nil
	}
	return []diag.Diagnostic{{
		Code:     codeImportMissing,
		Headline: fmt.Sprintf("the import of %s lacks %s", s.typeName(), whats(missing)),
		Why:      "an import does not see the resource's own inputs",
		Help:     strings.Join(append(help, s.groupNotes(missing)...), "\n"),
	}}
}
