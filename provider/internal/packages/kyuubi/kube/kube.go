// Package kube reads ConfigMaps and Secrets from the cluster that the helm provider's settings lead to.
package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/rest"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const requestLimit = 30 * time.Second

// Kind is a kind of object that holds files.
type Kind string

// The kinds.
const (
	ConfigMap Kind = "ConfigMap"
	Secret    Kind = "Secret"
)

var collections = map[Kind]string{ConfigMap: "configmaps", Secret: "secrets"}

// Ref names an object within a namespace.
type Ref struct {
	Kind Kind
	Name string
}

func (r Ref) String() string { return fmt.Sprintf("%s `%s`", r.Kind, r.Name) }

// Object is what Bulkhead may know of a ConfigMap or a Secret.
type Object struct {
	UID, ResourceVersion string
	// Files holds every key. A Secret's all have empty content.
	Files map[string]string
}

// Client is safe for concurrent use.
type Client struct {
	http *http.Client
	base *url.URL
}

// New makes a client from the provider's `kubernetes` setting, which may be nil. It does not connect.
func New(settings tfvalue.View, getenv func(string) string) (*Client, error) {
	config, err := restConfig(connection{settings, getenv})
	if err != nil {
		return nil, err
	}
	config.Timeout, config.UserAgent = requestLimit, "bulkhead"
	c := new(Client)
	if c.base, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}
	c.http, err = rest.HTTPClientFor(config)
	return c, err
}

// reply is an object or a Status, with values of type T under `data`.
type reply[T any] struct {
	Kind, Reason, Message string
	Metadata              struct{ UID, ResourceVersion string }
	Data                  map[string]T
	BinaryData            map[string][]byte
}

// discarded is a value that is never decoded.
type discarded string

func (*discarded) UnmarshalJSON([]byte) error { return nil }

// Get returns an object, or nil where the cluster says that there is none.
func (c *Client) Get(ctx context.Context, namespace string, ref Ref) (*Object, error) {
	address := c.base.JoinPath("api/v1/namespaces", url.PathEscape(namespace), collections[ref.Kind], url.PathEscape(ref.Name))
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if ref.Kind == Secret {
		return decode[discarded](resp, ref.Kind)
	}
	return decode[string](resp, ref.Kind)
}

// decode quotes nothing of the body but a Status's message.
func decode[T ~string](resp *http.Response, kind Kind) (*Object, error) {
	var r reply[T]
	switch err := json.NewDecoder(resp.Body).Decode(&r); {
	case err == nil && r.Kind == "Status" && r.Reason == "NotFound":
		return nil, nil
	case err == nil && r.Kind == "Status":
		return nil, fmt.Errorf("the server answered %s: %s", resp.Status, r.Message)
	case err != nil || r.Kind != string(kind):
		return nil, fmt.Errorf("the server answered %s, with no %s", resp.Status, kind)
	}
	object := &Object{UID: r.Metadata.UID, ResourceVersion: r.Metadata.ResourceVersion, Files: map[string]string{}}
	for key, content := range r.Data {
		object.Files[key] = string(content)
	}
	for key, content := range r.BinaryData {
		object.Files[key] = string(content)
	}
	return object, nil
}
