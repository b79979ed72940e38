package worker

import (
	"errors"
	"fmt"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/crash"
)

const (
	codeInterrupted   diag.Code = "BH2050"
	codeBadMaxWorkers diag.Code = "BH2051"
)

var (
	errClosed      = errors.New("the provider has been shut down")
	errInterrupted = diag.Diagnostic{
		Code:     codeInterrupted,
		Headline: "the operation was interrupted before it began",
		Why:      "it was still waiting for a provider process",
		Help:     "run the command again",
	}
)

func badMaxWorkers(value string) error {
	return diag.Diagnostic{
		Code:     codeBadMaxWorkers,
		Headline: fmt.Sprintf("`%s` is not a whole number of at least 1", MaxWorkersVariable),
		Why:      fmt.Sprintf("it is set to %q", value),
		Help:     "set it to the number of writes that may run at once, or unset it",
	}
}

// notSent is the error of a call that reached no provider because of err. Where the binary is not to blame, it is a
// diag.Diagnostic too, which says what is.
func notSent(err error) error {
	if coded, ok := errors.AsType[diag.Diagnostic](err); ok {
		return errors.Join(coded, &crash.Error{Kind: crash.NoStart, Cause: coded.Headline})
	}
	failure := &crash.Error{Kind: crash.NoStart, Cause: err.Error()}
	if death, died := errors.AsType[*crash.Error](err); died {
		failure.Frames = death.Frames
	}
	return failure
}
