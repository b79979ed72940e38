package packages

import (
	"fmt"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/guard/patch"
)

// Rules returns the package's patch file.
func (p Package) Rules() (*patch.Patch, error) {
	rules, _, err := p.load()
	if err != nil {
		return nil, fmt.Errorf("package %s: %w", p.Name, err)
	}
	return rules, nil
}
