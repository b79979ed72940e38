package testprovider

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultsAreParsedStrictly(t *testing.T) {
	faults, err := parseFaults("panic:create:orders,warn:read:a:b")
	require.NoError(t, err)
	assert.Len(t, faults, 2)
	assert.Contains(t, faults, target{"read", "a:b"})

	for _, bad := range []string{"panic", "explode:create:orders", "panic:plan:orders"} {
		_, err := parseFaults(bad)
		assert.ErrorContains(t, err, "FAULTY_FAULTS")
	}
}

func TestOnlyANullSettingOnTheTopicPanics(t *testing.T) {
	assert.Equal(t, map[string]string{"a": "1"}, readTopicSettings([]byte(`{"data": [
		{"name": "a", "source": "DYNAMIC_TOPIC_CONFIG", "value": "1"},
		{"name": "b", "source": "DEFAULT_CONFIG", "value": null}]}`)))
	assert.Panics(t, func() { readTopicSettings([]byte(`{"data": [{"source": "DYNAMIC_TOPIC_CONFIG", "value": null}]}`)) })
}
