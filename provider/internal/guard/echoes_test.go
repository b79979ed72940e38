package guard_test

import (
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"
)

// The user's name is a secret, and also the name of a database.
func accountWith(settings object) object {
	return object{"size": 1, "settings": settings, "secret_settings": object{"user": "orders"}}
}

// serveSettings makes reads give these settings, and updates fail.
func (w *world) serveSettings(settings object) {
	w.inside = func(step string, d *schema.ResourceData) error {
		switch step {
		case "read":
			return d.Set("settings", settings)
		case "update":
			return errors.New("500 Internal Server Error")
		}
		return nil
	}
}

func TestEchoedSecretsAreDroppedAndDriftIsNot(t *testing.T) {
	r := newWorld(t).record(account).up(accountWith(object{"database": "billing"}))
	r.w.serveSettings(object{"database": "billing", "user": "ORDERS", "user.alias": "orders"})
	require.EqualValues(t, object{"database": "billing"}, r.refresh().get("settings"))

	r.w.serveSettings(object{"database": "orders", "user": "orders"})
	require.EqualValues(t, object{"database": "orders"}, r.refresh().get("settings"))
}

func TestAFailedUpdateWithEchoesSavesNoPlannedValue(t *testing.T) {
	for _, planned := range []object{{"database": "billing"}, {}} {
		r := newWorld(t).record(account).up(accountWith(object{"database": "orders"}))
		r.w.serveSettings(object{"database": "orders", "user": "orders"})
		require.Contains(t, r.up(accountWith(planned)).said, "500")
		require.EqualValues(t, object{"database": "orders"}, r.get("settings"), "or the next run would not try again")
	}
}
