package composertest

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
)

const pipConf = "config/pip/pip.conf"

// object is in a bucket. The zero value, with generation 0, is one that does not exist.
type object struct {
	text       string
	generation int64
}

// Bucket is the name of an environment's bucket.
func Bucket(environment string) string { return Region + "-" + environment + "-bucket" }

// PipConf returns an environment's pip.conf, and whether it has one.
func (s *Server) PipConf(environment string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.objects[Bucket(environment)+"/"+pipConf]
	return o.text, ok
}

// SetPipConf writes an environment's pip.conf behind the provider's back.
func (s *Server) SetPipConf(environment, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store(Bucket(environment)+"/"+pipConf, text)
}

func (s *Server) store(key, text string) {
	s.generation++
	s.objects[key] = object{text, s.generation}
}

// allows answers with the refusal, unless the object exists if it must, and is of the generation that the call names.
func (s *Server) allows(w http.ResponseWriter, r *http.Request, key string, mustExist bool) bool {
	o, exists := s.objects[key]
	switch wanted := r.URL.Query().Get("ifGenerationMatch"); {
	case mustExist && !exists:
		Refuse(w, http.StatusNotFound, "NOT_FOUND", "there is no such object")
	case wanted != "" && wanted != strconv.FormatInt(o.generation, 10):
		Refuse(w, http.StatusPreconditionFailed, "FAILED_PRECONDITION", "the object is of another generation")
	default:
		return true
	}
	return false
}

func (s *Server) describe(w http.ResponseWriter, key string) {
	reply(w, http.StatusOK, Object{"contentType": "text/plain", "generation": strconv.FormatInt(s.objects[key].generation, 10)})
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	switch key := r.PathValue("bucket") + "/" + r.PathValue("name"); {
	case !s.allows(w, r, key, true):
	case r.URL.Query().Get("alt") == "media":
		_, _ = io.WriteString(w, s.objects[key].text) // The client may have gone.
	default:
		s.describe(w, key)
	}
}

func (s *Server) remove(w http.ResponseWriter, r *http.Request) {
	s.writes = append(s.writes, Request{Kind: "remove"})
	if key := r.PathValue("bucket") + "/" + r.PathValue("name"); s.allows(w, r, key, true) {
		delete(s.objects, key)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	s.writes = append(s.writes, Request{Kind: "upload"})
	name, text, err := readUpload(r)
	if err != nil {
		Refuse(w, http.StatusBadRequest, "INVALID_ARGUMENT", err.Error())
	} else if key := r.PathValue("bucket") + "/" + name; s.allows(w, r, key, false) {
		s.store(key, text)
		s.describe(w, key)
	}
}

// readUpload reads a multipart upload: the object's description, then its content.
func readUpload(r *http.Request) (name, text string, err error) {
	_, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil {
		return "", "", err
	}
	parts := multipart.NewReader(r.Body, parameters["boundary"])
	part, err := parts.NextPart()
	if err != nil {
		return "", "", err
	}
	name = fmt.Sprint(decode(part)["name"])
	if part, err = parts.NextPart(); err != nil {
		return "", "", err
	}
	content, err := io.ReadAll(part)
	return name, string(content), err
}
