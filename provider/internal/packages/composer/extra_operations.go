package composer

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/cloud"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/composer/pip"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const pipConf = "config/pip/pip.conf"

// packages returns the stored packages and the wanted ones. Outside a create or an update they are the same.
func (e *extra) packages() (stored, wanted pip.Packages) {
	convert := func(v any) pip.Packages {
		packages := pip.Packages{}
		for name, specifier := range v.(map[string]any) {
			packages[name], _ = specifier.(string)
		}
		return packages
	}
	before, after := e.data.GetChange("extra_packages")
	return convert(before), convert(after)
}

// write creates or updates. After a failure the guard reads what is really there.
func (e *extra) write(ctx context.Context) error {
	done, err := e.claims.writing.Lock(ctx, e.environment)
	if err != nil {
		return err
	}
	defer done()
	stored, wanted := e.packages()
	e.claims.set(e.environment, e.id, wanted.Names())
	indexes := tfvalue.Strings(e.data.Get("extra_index_urls"))

	err = e.api.ChangePackages(ctx, e.environment, func(now cloud.Environment) (pip.Packages, error) {
		if err := foreign(now, stored, wanted); err != nil {
			return nil, err
		}
		// A create that cannot even read the file records nothing: its indexes could never be shown to be gone.
		if e.data.Id() == "" && len(indexes) > 0 {
			if _, err := e.api.ReadObject(ctx, now.Bucket, pipConf); err != nil {
				return nil, pipConfUnreachable(now.Bucket, err)
			}
		}
		e.data.SetId(e.id)
		err := errors.Join(e.data.Set("bucket", now.Bucket), e.setIndexes(ctx, indexes))
		return now.Packages.With(wanted.Canonical(), e.claims.unclaimed(e.environment, stored.Names())), err
	})
	return e.orMissing(err)
}

// foreign refuses to change a package that is somebody else's. One that is installed just as it is wanted is taken up:
// it may be from an install that was interrupted, or on its way from another resource.
func foreign(now cloud.Environment, stored, wanted pip.Packages) error {
	held, owned := now.Packages.Canonical(), stored.Canonical()
	var names []string
	for name, specifier := range wanted.Canonical() {
		_, ours := owned[name]
		if theirs, installed := held[name]; installed && !ours && theirs != specifier {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return notOurs(now.Name, names, held)
}

func (e *extra) orMissing(err error) error {
	if cloud.HasStatus(err, http.StatusNotFound) {
		return missingEnvironment(e.environment, err)
	}
	return err
}

func (e *extra) setIndexes(ctx context.Context, indexes []string) error {
	bucket := e.data.Get("bucket").(string)
	if bucket == "" && len(indexes) == 0 {
		return nil
	}
	return e.bucketError(e.api.EditObject(ctx, bucket, pipConf, func(conf string) (string, error) {
		return pip.SetIndexes(conf, e.owner, indexes)
	}))
}

// bucketError explains an error of the bucket. A resource without indexes needs no access to it.
func (e *extra) bucketError(err error) error {
	before, after := e.data.GetChange("extra_index_urls")
	if err == nil || len(before.([]any))+len(after.([]any)) == 0 && cloud.HasStatus(err, http.StatusForbidden) {
		return nil
	}
	return pipConfUnreachable(e.data.Get("bucket").(string), err)
}

func (e *extra) read(ctx context.Context) error {
	now, err := e.api.Environment(ctx, e.environment)
	if cloud.HasStatus(err, http.StatusNotFound) {
		e.data.SetId("")
		return nil
	} else if err != nil {
		return err
	}
	stored, _ := e.packages()
	found := map[string]string{}
	for name, specifier := range stored {
		if key, ok := now.Packages.Find(name); ok {
			if found[name] = now.Packages[key]; pip.Specifier(specifier) == pip.Specifier(found[name]) {
				found[name] = specifier
			}
		}
	}
	var conf string
	if now.Bucket != "" { // An environment that is being created has none yet.
		if err := e.data.Set("bucket", now.Bucket); err != nil {
			return err
		}
		conf, err = e.api.ReadObject(ctx, now.Bucket, pipConf)
	}
	return errors.Join(e.bucketError(err), e.data.Set("extra_packages", found), e.data.Set("extra_index_urls", pip.Indexes(conf, e.owner)))
}

// remove takes the indexes out last, as the packages that stay are installed again. The bucket outlives its environment.
func (e *extra) remove(ctx context.Context) error {
	done, err := e.claims.writing.Lock(ctx, e.environment)
	if err != nil {
		return err
	}
	defer done()
	stored, _ := e.packages()
	e.claims.set(e.environment, e.id, nil)
	err = e.api.ChangePackages(ctx, e.environment, func(now cloud.Environment) (pip.Packages, error) {
		return now.Packages.With(nil, e.claims.unclaimed(e.environment, stored.Names())), nil
	})
	if err != nil && !cloud.HasStatus(err, http.StatusNotFound) {
		return err
	}
	return e.setIndexes(ctx, nil)
}

// adopt makes the resource the owner of installed packages: the named ones, or all.
func (e *extra) adopt(ctx context.Context, names []string, all bool) error {
	now, err := e.api.Environment(ctx, e.environment)
	if err != nil {
		return e.orMissing(err)
	}
	if all {
		names = now.Packages.Names()
	}
	packages := map[string]string{}
	for _, name := range names {
		key, ok := now.Packages.Find(name)
		if !ok {
			return notInstalled(e.environment, name)
		}
		packages[key] = now.Packages[key]
	}
	e.data.SetId(e.id)
	return errors.Join(e.data.Set("environment", e.environment), e.data.Set("extra_packages", packages))
}
