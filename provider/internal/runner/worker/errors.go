package worker

import (
	"errors"
	"fmt"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

const codeBadMaxWorkers diag.Code = "BH2051"

var (
	errClosed      = errors.New("the provider has been shut down")
	errInterrupted = diag.Interrupted("it was still waiting for a provider process")
)

func badMaxWorkers(value string) error {
	return diag.Diagnostic{
		Code:     codeBadMaxWorkers,
		Headline: fmt.Sprintf("`%s` is not a whole number of at least 1", MaxWorkersVariable),
		Why:      fmt.Sprintf("it is set to %q", value),
		Help:     "set it to the number of writes that may run at once, or unset it",
	}
}
