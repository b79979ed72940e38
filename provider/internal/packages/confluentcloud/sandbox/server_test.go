package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLoopbackAddressesPass(t *testing.T) {
	for _, addr := range []string{"127.0.0.1:1", "localhost:1", "[::1]:1"} {
		_, err := loopback(addr)
		assert.NoError(t, err, addr)
	}
	for _, addr := range []string{":1", "0.0.0.0:1", "[::]:1", "192.0.2.1:1", "localhost.invalid:1"} {
		_, err := loopback(addr)
		assert.ErrorIs(t, err, ErrNotLoopback, addr)
	}
}
