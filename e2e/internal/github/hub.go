// Package github is a small GitHub for tests of the real gh, which reaches it over a unix socket. Bare repositories
// stand behind it. It answers in the shapes of GitHub's API, and refuses any path or field that it does not know.
// Layer: programs.
package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// Hub is the server. Its lock is held during a request, so a test changes it meanwhile only through Do.
type Hub struct {
	Viewer   string   // who gh is logged in as
	Env      []string // what git and gh need to reach it
	Requests []string // "METHOD path", or "graphql OPERATION"
	Before   func()   // if set, runs before each request

	t     testing.TB
	root  string
	mutex sync.Mutex
	mux   *http.ServeMux
	repos []*Repo
}

// git takes this for ssh, so that git@github.com:OWNER/NAME.git leads to a bare repository.
const ssh = `#!/bin/sh
for command; do :; done
cd "$(dirname "$0")" && exec sh -c "git ${command#git-}"
`

// Start serves until the test ends.
func Start(t testing.TB) *Hub {
	root, err := os.MkdirTemp("", "hub") // a socket's path has to be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	h := &Hub{Viewer: "me", t: t, root: root, mux: http.NewServeMux(), Env: []string{
		"GH_CONFIG_DIR=" + root, "GH_TOKEN=dummy-github-token", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1",
		"GIT_SSH_COMMAND=" + filepath.Join(root, "ssh"), "GIT_SSH_VARIANT=simple",
	}}
	socket := filepath.Join(root, "socket")
	listener, err := net.Listen("unix", socket)
	err = errors.Join(err, os.WriteFile(filepath.Join(root, "ssh"), []byte(ssh), 0o755),
		os.WriteFile(filepath.Join(root, "config.yml"), []byte("version: 1\nhttp_unix_socket: "+socket+"\n"), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	h.mux.HandleFunc("POST /graphql", h.graphQL)
	h.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("this GitHub does not know %s %s", r.Method, r.URL)
		reply(w, nil, errNotFound)
	})
	for pattern, handle := range routes {
		h.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			h.Requests = append(h.Requests, r.Method+" "+r.URL.Path)
			repo := h.Repo(r.PathValue("owner") + "/" + r.PathValue("name"))
			if repo == nil {
				reply(w, nil, errNotFound)
				return
			}
			answer, err := handle(repo, r)
			reply(w, answer, err)
		})
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.Do(func() {
			if h.Before != nil {
				h.Before()
			}
			h.mux.ServeHTTP(w, r)
		})
	})}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { _ = server.Close() })
	return h
}

// Do reads or changes the hub between two requests.
func (h *Hub) Do(change func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	change()
}

// routes are the REST calls, by patterns that start "METHOD /repos/{owner}/{name}". An answer of bytes is sent as it is.
var routes = map[string]func(*Repo, *http.Request) (any, error){}

// refusal is an error with its HTTP status.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

var errNotFound = refusal{http.StatusNotFound, "Not Found"}

func reply(w http.ResponseWriter, answer any, err error) {
	if raw, is := answer.([]byte); is && err == nil {
		_, _ = w.Write(raw)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		failure := refusal{http.StatusUnprocessableEntity, err.Error()}
		errors.As(err, &failure)
		w.WriteHeader(failure.status)
		answer = object{"message": failure.message, "status": fmt.Sprint(failure.status)}
	}
	_ = json.NewEncoder(w).Encode(answer)
}
