package composer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
)

// Release e00fb57 added the indexes of two resources to a team's own pip.conf. Both list one index, and the first also
// lists the one that the file already had.
func TestAReleasedPipConfKeepsItsOwners(t *testing.T) {
	const (
		shared = "https://shared.example/simple"
		head   = "# Kept by the platform team.\n[global]\ntimeout = 60\nextra-index-url = " + shared + "\n"
		tail   = "\n[freeze]\ntimeout = 10\n"
	)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("testdata", "release-e00fb57", name))
		require.NoError(t, err)
		return data
	}
	var saved []resource
	require.NoError(t, json.Unmarshal(read("resources.json"), &saved))
	reports, models, conf := saved[0], saved[1], string(read("pip.conf"))
	f := start(t)
	f.google.Seed("etl", installed{"theirs": "==1", "pandas": "==2.2.0", "scipy": ">=1.11"})
	f.google.SetPipConf("etl", conf)
	indexes := func(r resource) any { return f.refresh(r).Outputs["extraIndexUrls"] }

	assert.Equal(t, bridgetest.Secret([]any{index, shared}), indexes(reports))
	assert.Equal(t, bridgetest.Secret([]any{index}), indexes(models))
	assert.Equal(t, "same", f.step(f.refresh(reports), extras(object{"pandas": "==2.2.0"}, index, shared)))
	assert.Equal(t, "same", f.step(f.refresh(models), extras(object{"scipy": ">=1.11"}, index)))
	assert.Empty(t, f.writes())

	models = f.update(models, extras(object{"scipy": ">=1.12"}, index))
	newcomer := f.Make("ExtraPackages", "newcomer", extras(object{"numpy": ""}, index))
	f.nextRun()
	f.remove(newcomer)
	assert.Equal(t, conf, f.pipConf())

	f.remove(reports)
	assert.Equal(t, head+"    # bulkhead:4scsdnvztm\n    "+index+"\n"+tail, f.pipConf())
	f.remove(models)
	assert.Equal(t, head+tail, f.pipConf())
	assert.Equal(t, installed{"theirs": "==1"}, f.google.Packages("etl"))
}
