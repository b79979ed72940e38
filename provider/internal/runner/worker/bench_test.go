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
