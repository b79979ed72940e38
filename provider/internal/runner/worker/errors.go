package worker

import (
	"errors"
	"fmt"
	"time"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

const (
	codeBadMaxWorkers    diag.Code = "BH2051"
	codeNoLongerAccepted diag.Code = "BH2052"
)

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

func noLongerAccepted(refusal error, tried time.Duration) error {
	return diag.Diagnostic{
		Code:     codeNoLongerAccepted,
		Headline: "the provider no longer accepts its configuration",
		Why:      fmt.Sprintf("it was accepted earlier, and then refused for %s: %v", tried, errors.Unwrap(refusal)),
		Help: "if sign-ins are throttled, set `" + MaxWorkersVariable + "` to a small number; " +
			"if the credentials have expired, renew them",
	}
}
