package patch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/internal/tfvalue"
)

const (
	codeBrokenRule diag.Code = "BH1009"
	codeFrozen     diag.Code = "BH1011"
	codeKeyRefused diag.Code = "BH1012"
	codeKeyRemoved diag.Code = "BH1013"
	codeOneOf      diag.Code = "BH1014"
	codeAllOrNone  diag.Code = "BH1015"
)

// Rule is one condition that earns a diagnostic. It has exactly one kind. Every kind but Refuse has a code and
// words of its own, which the rule may replace.
type Rule struct {
	// Name identifies the rule in tests and in errors about the patch file.
	Name string `yaml:"name"`
	// On lists the stages at which it runs. The default is update for the kinds that compare, and otherwise input.
	On []Stage `yaml:"on"`
	// When narrows the rule.
	When *Expr `yaml:"when"`

	// Refuse is any condition; the diagnostic is raised where it holds.
	Refuse *Expr `yaml:"refuse"`
	// Frozen lists attributes that cannot change.
	Frozen []string `yaml:"frozen"`
	// AllowedKeys lists the keys that the map at Path may have or, where there is a prior state, may change.
	AllowedKeys []string `yaml:"allowed_keys"`
	// KeepsKeys says that no key can be removed from the map at Path.
	KeepsKeys bool `yaml:"keeps_keys"`
	// OneOf lists attributes of which at least one is set.
	OneOf []string `yaml:"one_of"`
	// AllOrNone lists attributes that are set together.
	AllOrNone []string `yaml:"all_or_none"`

	Path     string    `yaml:"path"`
	Code     diag.Code `yaml:"code"`
	Warning  bool      `yaml:"warning"`
	Headline Message   `yaml:"headline"`
	Why      Message   `yaml:"why"`
	Help     Message   `yaml:"help"`
}

func checkRules(rules []*Rule) error {
	var errs []error
	for i, r := range rules {
		if r == nil || r.Name == "" {
			return fmt.Errorf("rule %d has no name", i+1)
		}
		errs = append(errs, within("rule "+r.Name, r.check()))
	}
	return errors.Join(errs...)
}

func (r *Rule) check() error {
	kinds := []bool{r.Refuse != nil, r.Frozen != nil, r.AllowedKeys != nil, r.KeepsKeys, r.OneOf != nil, r.AllOrNone != nil}
	if len(slices.DeleteFunc(kinds, func(set bool) bool { return !set })) != 1 {
		return errors.New("want exactly one of refuse, frozen, allowed_keys, keeps_keys, one_of and all_or_none")
	}
	if r.On == nil {
		if r.On = []Stage{Input}; r.Frozen != nil || r.KeepsKeys {
			r.On = []Stage{Update}
		}
	}
	for _, stage := range r.On {
		if !slices.Contains(stages, stage) {
			return fmt.Errorf("%q is not one of the stages %v", stage, stages)
		}
	}
	switch {
	case r.Refuse != nil && (r.Code == "" || r.Headline.text == "" || r.Why.text == "" || r.Help.text == ""):
		return errors.New("refuse wants code, headline, why and help")
	case (r.AllowedKeys != nil || r.KeepsKeys) && r.Path == "":
		return errors.New("a rule on keys wants the path of its map")
	}
	return nil
}

func (s scope) checkRules(rules []*Rule, stage Stage) []diag.Diagnostic {
	var ds []diag.Diagnostic
	for _, r := range rules {
		if !slices.Contains(r.On, stage) {
			continue
		}
		d, err := s.checkRule(r)
		if err != nil {
			// A fault of ours must not stop a deployment that upstream would accept.
			d = &diag.Diagnostic{
				Code: codeBrokenRule, Warning: true,
				Headline: fmt.Sprintf("the rule %s could not be checked", quote(r.Name)),
				Why:      err.Error(),
				Help:     "this is a fault in Bulkhead's patch file, not in your program; please report it",
			}
		}
		if d != nil {
			ds = append(ds, *d)
		}
	}
	return ds
}

func (s scope) checkRule(r *Rule) (*diag.Diagnostic, error) {
	for _, condition := range []*Expr{r.When, r.Refuse} {
		if condition == nil {
			continue
		}
		if holds, err := s.holds(condition); !holds {
			return nil, err
		}
	}
	d := &diag.Diagnostic{}
	switch {
	case r.Frozen != nil:
		d = s.frozen(r.Frozen)
	case r.AllowedKeys != nil:
		d = s.allowedKeys(r.Path, r.AllowedKeys)
	case r.KeepsKeys:
		d = s.keepsKeys(r.Path)
	case r.OneOf != nil:
		d = s.oneOf(r.OneOf)
	case r.AllOrNone != nil:
		d = s.allOrNone(r.AllOrNone)
	}
	if d == nil {
		return nil, nil
	}
	return &diag.Diagnostic{
		Code:     cmp.Or(r.Code, d.Code),
		Warning:  r.Warning,
		Headline: cmp.Or(s.render(r.Headline), d.Headline),
		Path:     cmp.Or(attributePath(r.Path), d.Path),
		Why:      cmp.Or(s.render(r.Why), d.Why),
		Help:     cmp.Or(s.render(r.Help), d.Help),
	}, nil
}

func (s scope) frozen(paths []string) *diag.Diagnostic {
	changed := filter(paths, func(path string) bool {
		return tfvalue.Differ(tfvalue.At(s.Prior, path), tfvalue.At(s.Plan, path))
	})
	if len(changed) == 0 {
		return nil
	}
	return &diag.Diagnostic{
		Code:     codeFrozen,
		Headline: join(each(changed, s.attribute), "and") + " cannot be changed",
		Path:     attributePath(changed[0]),
		Why:      "the change plans as an update of " + s.typeName() + ", which the provider then refuses",
		Help:     "put the old value back, or declare a new resource with the new value and remove this one",
	}
}

func (s scope) allowedKeys(path string, allowed []string) *diag.Diagnostic {
	next, verb := tfvalue.At(s.Self, path), "set"
	prior, _ := tfvalue.At(s.Prior, path).(tfvalue.View)
	if s.Prior != nil {
		next, verb = tfvalue.At(s.Plan, path), "changed"
	}
	entries, known := next.(tfvalue.View)
	keys := distinct(slices.AppendSeq(slices.Collect(maps.Keys(entries)), maps.Keys(prior)))
	refused := filter(keys, func(key string) bool {
		old, had := prior[key]
		value, has := entries[key]
		return !slices.Contains(allowed, key) && (had != has || tfvalue.Differ(old, value))
	})
	if !known || len(refused) == 0 {
		return nil
	}
	return &diag.Diagnostic{
		Code:     codeKeyRefused,
		Headline: fmt.Sprintf("%s cannot be %s in %s", join(each(refused, quote), "and"), verb, s.attribute(path)),
		Why:      fmt.Sprintf("the keys that can be %s are %s", verb, join(allowed, "and")),
		Help:     "leave the other keys as they were",
	}
}

func (s scope) keepsKeys(path string) *diag.Diagnostic {
	prior, _ := tfvalue.At(s.Prior, path).(tfvalue.View)
	entries, known := tfvalue.At(s.Plan, path).(tfvalue.View)
	removed := filter(slices.Sorted(maps.Keys(prior)), func(key string) bool {
		_, kept := entries[key]
		return !kept
	})
	if !known || len(removed) == 0 {
		return nil
	}
	return &diag.Diagnostic{
		Code:     codeKeyRemoved,
		Headline: fmt.Sprintf("%s cannot be removed from %s", join(each(removed, quote), "and"), s.attribute(path)),
		Why:      "the provider can change a key's value, but cannot take the key away",
		Help:     "keep the key, and set it to the value that it should return to",
	}
}

func (s scope) unset(path string) bool { return tfvalue.IsEmpty(tfvalue.At(s.Self, path)) }

func (s scope) oneOf(paths []string) *diag.Diagnostic {
	if len(filter(paths, s.unset)) < len(paths) {
		return nil
	}
	names := join(each(paths, s.attribute), "or")
	return &diag.Diagnostic{
		Code: codeOneOf, Headline: names + " must be set", Path: attributePath(paths[0]),
		Why: "the provider accepts its absence at first, and refuses it when it applies", Help: "set " + names,
	}
}

func (s scope) allOrNone(paths []string) *diag.Diagnostic {
	unset := filter(paths, s.unset)
	set := filter(paths, func(path string) bool { return !s.unset(path) && !tfvalue.IsUnknown(tfvalue.At(s.Self, path)) })
	if len(set) == 0 || len(unset) == 0 {
		return nil
	}
	have, lack := join(each(set, s.attribute), "and"), join(each(unset, s.attribute), "and")
	return &diag.Diagnostic{
		Code: codeAllOrNone, Headline: fmt.Sprintf("%s %s set without %s", have, isAre(set), lack),
		Path: attributePath(unset[0]), Why: "they work only all together", Help: "set " + lack + ", or remove " + have,
	}
}

func filter(items []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !keep(item) })
}
