package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
)

func TestARotationWaitsForTheNewKey(t *testing.T) {
	w := newReportWorld(t)
	w.program(`topic(kafka)`)
	w.Up()
	rotate := func(id, options string, refusal sandbox.Fault) {
		key := w.cloud.PutKey(sandbox.APIKey{ID: id, Secret: "secret-of-" + id, Resource: w.kafka.ID})
		w.kafka.Key, w.kafka.Secret, refusal.Key = key.ID, key.Secret, key.ID
		w.cloud.Inject(refusal)
		w.program(`topic(kafka, ` + options + `)`)
	}

	rotate("SLOWKEY", "{}", sandbox.Fault{Status: http.StatusUnauthorized, Times: 3})
	w.Up()
	assert.Empty(t, w.cloud.Writes())

	rotate("POWERLESSKEY", `{customTimeouts: {update: "1s"}}`, sandbox.Fault{Status: http.StatusForbidden})
	w.refuses(t, "up", "BH2026", "403", "permission")
}
