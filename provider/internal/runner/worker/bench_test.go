package worker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/worker"
)

func BenchmarkRead(b *testing.B) {
	f := newFixture(b, 6, worker.Options{})
	for b.Loop() {
		require.NoError(b, f.read(b.Context(), "").err)
	}
}

func BenchmarkIsolatedWrite(b *testing.B) {
	for name, options := range map[string]worker.Options{"reused worker": {}, "new worker": {MaxUses: 1}} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, 6, options)
			for b.Loop() {
				require.NoError(b, f.write(b.Context(), isolated, "").err)
			}
		})
	}
}

// BenchmarkBurst starts and configures 32 workers at once, of a provider whose configuration makes no call.
func BenchmarkBurst(b *testing.B) {
	f := newFixture(b, 6, worker.Options{MaxUses: 1})
	_, err := f.configure("key")
	require.NoError(b, err)
	for b.Loop() {
		for _, done := range f.burst(32) {
			require.NoError(b, (<-done).err)
		}
	}
}
