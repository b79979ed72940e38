package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const codeImportMissing diag.Code = "BH1004"

// checkImport reports all that an import lacks as one diagnostic, and each value in use that fails a check. An
// import has no inputs, so variables take their place.
func (s scope) checkImport() []diag.Diagnostic {
	var missing []*Need
	var help []string
	var ds []diag.Diagnostic
	for _, need := range s.entry.importNeeds {
		var places []string
		switch r := s.resolve(need); {
		case r.err != nil:
			ds = append(ds, broken(need.name, r.err))
		case r.source == fromProvider && r.missing():
			places = []string{s.providerPlaces(need)}
		case r.source == fromProvider:
			ds = append(ds, s.checkValues(need, s.items(need, r))...)
		case r.source == fromResource:
			set, unset := s.importVariables(need)
			ds = append(ds, s.checkValues(need, set)...)
			if len(unset) > 0 && s.entry.ImportNeedsProvider {
				places = []string{s.providerPlaces(need)}
			} else if len(unset) > 0 {
				places = []string{join(unset, "and"), s.providerPlaces(need)}
			}
		}
		if places = filter(places, func(place string) bool { return place != "" }); len(places) > 0 {
			missing, help = append(missing, need), append(help, "set "+strings.Join(places, ", or "))
		}
	}
	if len(missing) == 0 {
		return ds
	}
	return slices.Insert(ds, 0, diag.Diagnostic{
		Code:     codeImportMissing,
		Headline: fmt.Sprintf("the import of %s lacks %s", s.typeName(), whats(missing)),
		Why:      "an import does not see the resource's own inputs",
		Help:     strings.Join(append(help, s.groupNotes(missing)...), "\n"),
	})
}

// importVariables returns the variables that give a need's values, and names those that are missing.
func (s scope) importVariables(need *Need) (set []item, unset []string) {
	for _, value := range need.Values {
		i := slices.IndexFunc(value.Import, func(name string) bool { return !tfvalue.IsEmpty(s.Settings.environment[name]) })
		switch {
		case len(value.Import) == 0:
		case i < 0 || s.entry.ImportNeedsProvider:
			unset = append(unset, join(value.Import, "or"))
		default:
			set = append(set, item{name: value.Import[i], value: s.Settings.environment[value.Import[i]]})
		}
	}
	return set, unset
}
