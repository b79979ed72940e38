package install

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

// settleTime is longer than the tick of the coarsest file system clock. A file changed more recently than this could
// change again and keep its stamp, so its stamp is not kept.
var settleTime = 3 * time.Second

// bears reports whether the file has this stamp, and so is untouched since the stamp was taken.
func bears(path, stamp string) bool {
	current, _, err := stampOf(path)
	return err == nil && current == stamp
}

// hashFile returns a file's SHA-256, and a stamp that vouches for it unless the file is too fresh to have one.
func hashFile(ctx context.Context, path string) (sum, stamp string, err error) {
	stamp, changed, err := stampOf(path) // Before reading, so that a write meanwhile voids the stamp.
	if err != nil {
		return "", "", err
	}
	if time.Since(changed) < settleTime {
		stamp = ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), stamp, nil
}

// check makes sure that the binary has its hash, and returns the stamp to pass next time.
func (r release) check(ctx context.Context, binary Binary, stamp string) (string, error) {
	if bears(binary.Path, stamp) {
		return stamp, nil
	}
	sum, stamp, err := hashFile(ctx, binary.Path)
	if err != nil {
		return "", r.diskError(err)
	}
	if sum != binary.SHA256 {
		return "", r.changed(fmt.Sprintf("%s has SHA-256 %s, but %s was recorded.", binary.Path, sum, binary.SHA256))
	}
	return stamp, nil
}

// Checker returns a function that fails if the binary no longer has its hash, for a caller that starts it again and
// again. The function is safe for concurrent use, and hashes only a file that has been touched.
func Checker(pin upstream.Pin, binary Binary) func() error {
	r := release{Pin: pin}
	var mu sync.Mutex
	stamp := recordedStamp(pin, binary)
	return func() (err error) {
		mu.Lock()
		defer mu.Unlock()
		stamp, err = r.check(context.Background(), binary, stamp)
		return err
	}
}

// recordedStamp returns the cache's stamp for this very binary, or "".
func recordedStamp(pin upstream.Pin, binary Binary) string {
	r, err := parseRelease(pin)
	if err != nil {
		return ""
	}
	slot, err := openSlot(r)
	if err != nil {
		return ""
	}
	if rec, ok, _ := slot.read(); ok && slot.binary(rec) == binary {
		return rec.Stamp
	}
	return ""
}
