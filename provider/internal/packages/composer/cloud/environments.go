package cloud

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	composer "google.golang.org/api/composer/v1"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/pip"
)

// Environment is what matters here of a Composer environment.
type Environment struct {
	// Name is projects/*/locations/*/environments/*.
	Name, State, Bucket string
	Packages            pip.Packages
}

func (e Environment) busy() bool {
	return slices.Contains([]string{"CREATING", "UPDATING", "DELETING"}, e.State)
}

// InstallError says that Composer tried a change of packages and gave up. The environment has what it had before.
type InstallError struct{ Reason string }

func (e *InstallError) Error() string { return e.Reason }

// UnfinishedError says that a change of packages was accepted, and its end was not seen.
type UnfinishedError struct {
	Operation string
	Err       error
}

func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("waiting for %s: %v", e.Operation, e.Err)
}

// Environment reads an environment.
func (c *Client) Environment(ctx context.Context, name string) (Environment, error) {
	found, err := retry(ctx, c, c.composer.Environments.Get(name).Context(ctx).Do)
	if err != nil {
		return Environment{}, err
	}
	e := Environment{Name: name, State: found.State}
	if config := found.Config; config != nil {
		e.Bucket, _, _ = strings.Cut(strings.TrimPrefix(config.DagGcsPrefix, "gs://"), "/")
		if config.SoftwareConfig != nil {
			e.Packages = config.SoftwareConfig.PypiPackages
		}
	}
	if found.StorageConfig != nil && found.StorageConfig.Bucket != "" {
		e.Bucket = strings.TrimPrefix(found.StorageConfig.Bucket, "gs://")
	}
	return e, nil
}

// Await reads an environment once no operation is under way on it.
func (c *Client) Await(ctx context.Context, name string) (Environment, error) {
	for {
		e, err := c.Environment(ctx, name)
		if err != nil || !e.busy() {
			return e, err
		}
		if err := c.pause(ctx); err != nil {
			return e, fmt.Errorf("the environment is still %s: %w", e.State, err)
		}
	}
}

// ChangePackages makes an environment's packages what change returns for it, and waits for the install. It waits for
// other operations first, and sends nothing if nothing differs. It calls change again whenever it has to start over.
func (c *Client) ChangePackages(ctx context.Context, name string, change func(Environment) (pip.Packages, error)) error {
	for failures := 0; ; {
		e, err := c.Await(ctx, name)
		if err != nil {
			return err
		}
		wanted, err := change(e)
		if err != nil || maps.Equal(wanted, e.Packages) {
			return err
		}
		mask, sent := patchFor(e.Packages, wanted)
		body := &composer.Environment{Config: &composer.EnvironmentConfig{SoftwareConfig: &composer.SoftwareConfig{PypiPackages: sent}}}
		operation, err := c.composer.Environments.Patch(name, body).UpdateMask(mask).Context(ctx).Do()
		if err == nil {
			return c.finish(ctx, operation)
		}
		if !overtaken(err) {
			// A request whose answer was lost is not applied twice, as the next round compares first.
			if failures++; !transient(err) || failures == attempts {
				return err
			}
		}
		if c.pause(ctx) != nil {
			return errors.Join(err, ctx.Err())
		}
	}
}

// overtaken recognises the refusal of a change because another operation began first.
func overtaken(err error) bool {
	return HasStatus(err, http.StatusConflict) || HasStatus(err, http.StatusBadRequest) &&
		(strings.Contains(err.Error(), "UPDATING") || strings.Contains(err.Error(), "DELETING"))
}

const packagesField = "config.softwareConfig.pypiPackages"

// patchFor names each package that differs, since an environment has no etag, and sending the whole map could undo a
// change that another writer has just made. The API does not say how to name a key with a dot in it, so only a change
// to such a key sends the whole map.
func patchFor(held, wanted pip.Packages) (mask string, sent pip.Packages) {
	var changed []string
	sent = pip.Packages{}
	for key, specifier := range wanted {
		if old, ok := held[key]; !ok || old != specifier {
			changed, sent[key] = append(changed, key), specifier
		}
	}
	for key := range held {
		if _, ok := wanted[key]; !ok {
			changed = append(changed, key)
		}
	}
	if strings.Contains(strings.Join(changed, ""), ".") {
		return packagesField, wanted
	}
	slices.Sort(changed)
	return packagesField + "." + strings.Join(changed, ","+packagesField+"."), sent
}

func (c *Client) finish(ctx context.Context, operation *composer.Operation) error {
	for name := operation.Name; !operation.Done; {
		err := c.pause(ctx)
		if err == nil {
			operation, err = retry(ctx, c, c.composer.Operations.Get(name).Context(ctx).Do)
		}
		if err != nil {
			return &UnfinishedError{Operation: name, Err: err}
		}
	}
	if operation.Error != nil {
		return &InstallError{Reason: operation.Error.Message}
	}
	return nil
}
