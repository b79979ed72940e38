package patch

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const (
	codeWrongLocation    diag.Code = "BH1006"
	codeKeyRejected      diag.Code = "BH1007"
	codeSavedKeyRejected diag.Code = "BH1008"
)

// RoutePaths returns the attributes that can go from Prior's values to Self's while the object stays what and where
// it is: those that only tell the way to it, and those whose value has merely moved to or from the provider.
func (t *Type) RoutePaths(ctx context.Context, f *Facts) []string {
	s := t.scope(ctx, f)
	paths := slices.Clone(t.Route)
	for _, need := range t.needs {
		r := s.resolve(need)
		if need.Attribute == "" || r.source == unrelated || need.Kept && r.missing() {
			continue
		}
		if need.Route && !s.relocates(need, r) || s.stays(need, r) {
			paths = append(paths, need.Attribute)
		}
	}
	return paths
}

// relocates reports whether a route is certain to lead to another location than it did.
func (s scope) relocates(need *Need, r resolution) bool {
	was, now := s.location(need, need.own(s.Prior)[0]), s.location(need, r.first())
	return was != "" && now != "" && was != now
}

// location returns where a value of a need leads, or "" if there is no telling.
func (s scope) location(need *Need, value any) string {
	s.item.value = value
	location, _ := s.text(need.Location)
	return location
}

// KeyChanges reports whether Self reaches the object with a key of its own that Prior did not have.
func (t *Type) KeyChanges(ctx context.Context, f *Facts) bool {
	s := t.scope(ctx, f)
	return slices.ContainsFunc(t.needs, func(need *Need) bool {
		r := s.resolve(need)
		return need.Secret && r.source == fromResource && !r.missing() && !reflect.DeepEqual(r.values, need.own(s.Prior))
	})
}

// stays reports whether a need resolves to what the object has had so far.
func (s scope) stays(need *Need, r resolution) bool {
	if was, ok := s.text(need.Stored); ok {
		return r.first() == any(was)
	}
	was := need.own(s.Prior)
	return !slices.ContainsFunc(was, tfvalue.IsEmpty) && reflect.DeepEqual(was, r.values)
}

// CheckLocation refuses a call whose settings name another cluster, say, than the one in the stored id.
func (t *Type) CheckLocation(ctx context.Context, f *Facts) []diag.Diagnostic {
	s := t.scope(ctx, f)
	for _, need := range t.needs {
		was, ok := s.text(need.Stored)
		if !ok {
			continue
		}
		r := s.resolve(need)
		if now, _ := r.first().(string); now != "" && now != was {
			return []diag.Diagnostic{{
				Code:     codeWrongLocation,
				Headline: fmt.Sprintf("%s belongs to %s, but would be looked for in %s", quote(f.ID), quote(was), quote(now)),
				Why: fmt.Sprintf("%s now comes from %s, so this call would act on another object of the same name",
					need.What, s.origin(need, r)),
				Help: fmt.Sprintf("set it back to %s, or give this resource a provider of its own", quote(was)),
			}}
		}
	}
	return nil
}

// Rejection explains f.Error where it says that a credential was refused. With saved, Self is the state.
func (t *Type) Rejection(ctx context.Context, f *Facts, saved bool) (diag.Diagnostic, bool) {
	s := t.scope(ctx, f)
	for _, need := range t.needs {
		r := s.resolve(need)
		if need.Rejected == nil || len(r.values) == 0 {
			continue
		}
		if holds, _ := s.holds(need.Rejected.When); !holds {
			continue
		}
		d := diag.Diagnostic{
			Code:     codeKeyRejected,
			Headline: "the API rejected the key from " + s.origin(need, r),
			Why:      fmt.Sprintf("this call takes %s\n%s", need.What, f.Error),
			Help:     s.render(need.Rejected.Help),
		}
		switch {
		case r.missing() && f.Self != nil:
			d.Headline, d.Help = "the API refused a call that had no key", s.missing([]*Need{need}).Help
		case r.missing():
			d.Headline = "the API rejected the key of this import"
		case saved && r.source == fromResource:
			d.Code = codeSavedKeyRejected
			d.Headline = "the API rejected the key saved in the state as " + s.origin(need, r)
			d.Help = fmt.Sprintf("put a working key into %s and apply once without a refresh, which does not use the saved key",
				s.origin(need, r))
			if settings := s.providerPlaces(need); settings != "" {
				d.Help += "\nor set " + settings + ", which win over the state"
			}
		}
		// A refresh or a delete gets here without the inputs having been validated.
		for _, fault := range s.checkValues(need, s.items(need, r)) {
			d.Why += "\n" + fault.Headline
		}
		return d, true
	}
	return diag.Diagnostic{}, false
}

func (s scope) origin(need *Need, r resolution) string {
	if r.source == fromProvider {
		return "the provider's " + s.setting(r.settings[0])
	}
	if need.Attribute == "" {
		return s.providerPlaces(need)
	}
	return s.attribute(need.Attribute)
}
