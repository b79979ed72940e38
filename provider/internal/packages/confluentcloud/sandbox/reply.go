package sandbox

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// object is a JSON object in a reply.
type object = map[string]any

// reply is a handler's answer. A nil body sends none.
type reply struct {
	status int
	body   any
}

func ok(body any) reply { return reply{http.StatusOK, body} }

var noContent = reply{status: http.StatusNoContent}

// problem is the body of a refusal, before it gets the shape that its API uses.
type problem struct {
	name    string // the control plane's code
	number  int    // the other APIs' code, if it is not the status
	message string
}

func (p problem) render(path string, status int) object {
	controlPlane := slices.ContainsFunc([]string{"/org/", "/iam/", "/cmk/", "/srcm/", "/networking/", "/fcpm/"},
		func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	if !controlPlane || p.number != 0 {
		return object{"error_code": cmp.Or(p.number, status), "message": p.message}
	}
	e := object{"id": "sandbox", "status": strconv.Itoa(status), "detail": p.message, "source": object{}}
	if p.name != "" {
		e["code"] = p.name
	}
	return object{"errors": []object{e}}
}

func refuse(status int, format string, args ...any) reply {
	return reply{status, problem{message: fmt.Sprintf(format, args...)}}
}

// coded refuses with one of Kafka REST's or the registry's five-digit codes, which begin with their status.
func coded(code int, format string, args ...any) reply {
	return reply{code / 100, problem{number: code, message: fmt.Sprintf(format, args...)}}
}

func invalid(format string, args ...any) reply  { return refuse(http.StatusBadRequest, format, args...) }
func conflict(format string, args ...any) reply { return refuse(http.StatusConflict, format, args...) }

func noRoute(r *http.Request) reply {
	return refuse(http.StatusNotFound, "The sandbox does not serve %s %s", r.Method, r.URL.Path)
}

var (
	unauthorized = refuse(http.StatusUnauthorized, "Unauthorized")
	// forbidden is also how the control plane answers for a cluster or key that does not exist.
	forbidden = reply{http.StatusForbidden, problem{name: "forbidden_access", message: "Forbidden Access"}}
	notFound  = reply{http.StatusNotFound, problem{name: "resource_not_found", message: "Resource Not Found"}}
)

const (
	organizationCRN = "crn://confluent.cloud/organization=" + OrganizationID
	// timestamp stands for every creation and update time, so that replies are the same from run to run.
	timestamp = "2025-01-01T00:00:00Z"

	defaultPageSize = 10
	maxPageSize     = 100
)

// resource adds the fields that every control plane object has.
func (s *Server) resource(apiVersion, kind, collection, id, crn string, fields object) object {
	fields["api_version"], fields["kind"], fields["id"] = apiVersion, kind, id
	fields["metadata"] = object{
		"self":          s.URL + "/" + apiVersion + "/" + collection + "/" + id,
		"resource_name": crn, "created_at": timestamp, "updated_at": timestamp,
	}
	return fields
}

// reference is how one control plane object points at another.
func (s *Server) reference(apiVersion, kind, collection, id, crn string) object {
	return object{
		"api_version": apiVersion, "kind": kind, "id": id,
		"related": s.URL + "/" + apiVersion + "/" + collection + "/" + id, "resource_name": crn,
	}
}

// page answers with one page of items, which are sorted by id. A token is the last id served, so a list that
// changes between pages neither skips nor repeats.
func (s *Server) page(c *call, apiVersion, kind string, items []object) reply {
	query, size := c.URL.Query(), defaultPageSize
	if text := query.Get("page_size"); text != "" {
		var err error
		if size, err = strconv.Atoi(text); err != nil || size < 1 || size > maxPageSize {
			return invalid("page_size must be from 1 to %d", maxPageSize)
		}
	}
	if s.chaos.PageSize > 0 {
		size = min(size, s.chaos.PageSize)
	}
	last, err := base64.RawURLEncoding.DecodeString(query.Get("page_token"))
	if err != nil {
		return invalid("page_token is not valid")
	}
	id := func(item object) string { return fmt.Sprint(item["id"]) }
	metadata := object{"first": s.URL + c.URL.Path, "total_size": len(items)}
	items = slices.DeleteFunc(items, func(item object) bool { return id(item) <= string(last) })
	if len(items) > size {
		items = items[:size]
		query.Set("page_token", base64.RawURLEncoding.EncodeToString([]byte(id(items[size-1]))))
		metadata["next"] = s.URL + c.URL.Path + "?" + query.Encode()
	} else if s.chaos.NullNext {
		metadata["next"] = nil
	}
	return ok(object{"api_version": apiVersion, "kind": kind, "metadata": metadata, "data": items})
}

// each renders a list. The result is never nil, so it is never sent as null.
func each[T any](items []T, render func(T) object) []object {
	out := make([]object, len(items))
	for i, item := range items {
		out[i] = render(item)
	}
	return out
}

// assign applies one field of a PATCH.
func assign[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
