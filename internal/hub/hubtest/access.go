package hubtest

import (
	"net/http"
	"strings"
)

// need is what a request wants of a repository.
type need int

const (
	toList need = iota
	toRead
	toWrite
)

// token returns the caller's token, which is empty or known.
func (c call) token() (string, error) {
	header := c.Header.Get("Authorization")
	token, isBearer := strings.CutPrefix(header, "Bearer ")
	if header == "" || isBearer && (token == Token || token == ReadToken || token == StrangerToken) {
		return token, nil
	}
	return "", refusal{http.StatusUnauthorized, "", "Invalid credentials in Authorization header"}
}

// denial is 401 for an anonymous caller, and status for a known one.
func denial(token string, status int, code, message string) refusal {
	if token == "" {
		status = http.StatusUnauthorized
	}
	return refusal{status, code, message}
}

// open returns the repository and the version that a request names, if it may have them.
func (h *Hub) open(c call, wanted need) (*repository, *version, error) {
	token, err := c.token()
	if err != nil {
		return nil, nil, err
	}
	repo, isLetIn := h.repos[c.repo], token == Token || token == ReadToken
	switch {
	case repo == nil || repo.access == Private && !isLetIn:
		if token == "" { // the real Hub gives these callers no code
			return nil, nil, refusal{http.StatusUnauthorized, "", "Invalid username or password."}
		}
		return nil, nil, refusal{http.StatusNotFound, "RepoNotFound", "Repository not found"}
	case wanted == toRead && repo.access == Gated && !isLetIn:
		return nil, nil, denial(token, http.StatusForbidden, "GatedRepo", "Access to this dataset is restricted")
	case wanted == toWrite && token != Token:
		return nil, nil, denial(token, http.StatusForbidden, "", "A write token is needed")
	}
	at := repo.head()
	if revision := c.PathValue("revision"); revision != "" {
		at = repo.find(revision)
	}
	if at == nil {
		return nil, nil, refusal{http.StatusNotFound, "RevisionNotFound", "Invalid revision"}
	}
	return repo, at, nil
}
