package composertest

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
)

const packagesField = "config.softwareConfig.pypiPackages"

// operation ends when it, or its environment, has been read a few times. So no test depends on a clock.
type operation struct {
	environment string
	reads       int
	finish      func() error // Nil once it has ended.
	err         error
}

// Seed adds a running environment, or gives one other packages, behind the provider's back.
func (s *Server) Seed(name string, packages map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.environments[name] == nil {
		s.add(name, Object{})["state"] = "RUNNING"
	}
	setPackages(s.environments[name], packages)
}

// Remove deletes an environment behind the provider's back. Its bucket stays.
func (s *Server) Remove(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.environments, name)
}

// Occupy starts somebody else's update, which adds packages once the environment has been read so many times.
func (s *Server) Occupy(name string, reads int, packages map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begin(name, "UPDATING", reads, func() error {
		all := packagesOf(s.environments[name])
		maps.Copy(all, packages)
		setPackages(s.environments[name], all)
		return nil
	})
}

// Packages returns what an environment has installed, or nil if there is no such environment.
func (s *Server) Packages(name string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.environments[name] == nil {
		return nil
	}
	return packagesOf(s.environments[name])
}

// within returns the object that holds the last name of a dotted path, making it if need be, and that name.
func within(o Object, field string) (Object, string) {
	names := strings.Split(field, ".")
	for _, name := range names[:len(names)-1] {
		if _, ok := o[name].(Object); !ok {
			o[name] = Object{}
		}
		o = o[name].(Object)
	}
	return o, names[len(names)-1]
}

func packagesOf(environment Object) map[string]string {
	software, key := within(environment, packagesField)
	members, _ := software[key].(Object)
	packages := map[string]string{}
	for name, specifier := range members {
		packages[name], _ = specifier.(string)
	}
	return packages
}

func setPackages(environment Object, packages map[string]string) {
	software, key := within(environment, packagesField)
	members := Object{}
	for name, specifier := range packages {
		members[name] = specifier
	}
	if software[key] = members; len(members) == 0 {
		delete(software, key)
	}
}

func (s *Server) add(name string, environment Object) Object {
	if software, key := within(environment, "config.softwareConfig.imageVersion"); software[key] == nil {
		software[key] = "composer-3-airflow-2.10.5-build.0"
	}
	maps.Copy(environment, Object{"name": Name(name), "storageConfig": Object{"bucket": Bucket(name)}})
	maps.Copy(environment["config"].(Object), Object{"dagGcsPrefix": "gs://" + Bucket(name) + "/dags", "airflowUri": "https://" + name + ".localhost"})
	s.environments[name] = environment
	return environment
}

func (s *Server) begin(name, state string, reads int, finish func() error) Object {
	s.environments[name]["state"] = state
	s.operations = append(s.operations, &operation{environment: name, reads: reads, finish: finish})
	return Object{"name": fmt.Sprintf("%s/operations/%d", parent, len(s.operations)-1)}
}

func (s *Server) advance(name string) {
	for _, o := range s.operations {
		if o.environment != name || o.finish == nil {
			continue
		}
		if o.reads--; o.reads <= 0 {
			s.environments[name]["state"] = "RUNNING"
			o.err, o.finish = o.finish(), nil
		}
	}
}

func (s *Server) getOperation(w http.ResponseWriter, r *http.Request) {
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil || number < 0 || number >= len(s.operations) {
		Refuse(w, http.StatusNotFound, "NOT_FOUND", "there is no such operation")
		return
	}
	o := s.operations[number]
	s.advance(o.environment)
	answer := Object{"name": strings.TrimPrefix(r.URL.Path, "/v1/"), "done": o.finish == nil}
	if o.err != nil {
		answer["error"] = Object{"code": 3, "message": o.err.Error()}
	}
	reply(w, http.StatusOK, answer)
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	body := decode(r.Body)
	name := path.Base(fmt.Sprint(body["name"]))
	s.writes = append(s.writes, Request{Kind: "create"})
	switch {
	case s.environments[name] != nil:
		Refuse(w, http.StatusConflict, "ALREADY_EXISTS", "the environment exists")
	case len(packagesOf(body)) > 0:
		Refuse(w, http.StatusBadRequest, "INVALID_ARGUMENT", "a create takes no packages")
	default:
		s.add(name, body)
		reply(w, http.StatusOK, s.begin(name, "CREATING", 1, func() error { return nil }))
	}
}

func (s *Server) get(w http.ResponseWriter, r *http.Request) {
	s.advance(r.PathValue("name"))
	if environment := s.environments[r.PathValue("name")]; environment != nil {
		reply(w, http.StatusOK, environment)
		return
	}
	Refuse(w, http.StatusNotFound, "NOT_FOUND", "there is no such environment")
}

// running answers with the refusal, unless the environment can take a write.
func (s *Server) running(w http.ResponseWriter, name string) bool {
	switch environment := s.environments[name]; {
	case environment == nil:
		Refuse(w, http.StatusNotFound, "NOT_FOUND", "there is no such environment")
	case environment["state"] != "RUNNING":
		Refuse(w, http.StatusBadRequest, "FAILED_PRECONDITION", fmt.Sprintf("the environment is %s, and has to be RUNNING", environment["state"]))
	default:
		return true
	}
	return false
}

func (s *Server) delete(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	s.writes = append(s.writes, Request{Kind: "delete"})
	if s.running(w, name) {
		reply(w, http.StatusOK, s.begin(name, "DELETING", 1, func() error { delete(s.environments, name); return nil }))
	}
}

func (s *Server) patch(w http.ResponseWriter, r *http.Request) {
	name, mask, body := r.PathValue("name"), r.URL.Query().Get("updateMask"), decode(r.Body)
	s.writes = append(s.writes, Request{Kind: "patch", Mask: mask, Packages: packagesOf(clone(body))})
	if !s.running(w, name) {
		return
	}
	environment := s.environments[name]
	if !strings.Contains(mask, packagesField) {
		reply(w, http.StatusOK, s.begin(name, "UPDATING", 1, func() error {
			from, key := within(body, mask)
			to, _ := within(environment, mask)
			to[key] = from[key]
			return nil
		}))
		return
	}
	wanted, problem := patched(packagesOf(environment), packagesOf(body), mask)
	if problem != "" {
		Refuse(w, http.StatusBadRequest, "INVALID_ARGUMENT", problem)
		return
	}
	conf := s.objects[Bucket(name)+"/"+pipConf].text
	reply(w, http.StatusOK, s.begin(name, "UPDATING", 2, func() error {
		if s.install != nil {
			if err := s.install(wanted, conf); err != nil {
				return err
			}
		}
		setPackages(environment, wanted)
		return nil
	}))
}

var packageKey = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$`)

// patched applies a mask that names the whole map, or single packages. A package that is named and not sent is removed.
func patched(held, sent map[string]string, mask string) (wanted map[string]string, problem string) {
	if wanted = sent; mask != packagesField {
		wanted = maps.Clone(held)
		for field := range strings.SplitSeq(mask, ",") {
			key, single := strings.CutPrefix(field, packagesField+".")
			if !single || strings.Contains(key, ".") {
				return nil, "the mask cannot hold " + field
			}
			delete(wanted, key)
			if specifier, ok := sent[key]; ok {
				wanted[key] = specifier
			}
		}
	}
	for key, specifier := range wanted {
		if !packageKey.MatchString(key) || specifier != strings.ToLower(specifier) {
			return nil, "not a package in lower case: " + key + specifier
		}
	}
	if maps.Equal(wanted, held) {
		return nil, "the update changes nothing"
	}
	return wanted, ""
}
