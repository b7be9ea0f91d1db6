package hubtest

import (
	"net/http"
)

// need is what a request wants of a repository.
type need int

const (
	toList need = iota
	toRead
	toWrite
)

// isOwner tells the caller with Token from an anonymous one, and refuses any other.
func (c call) isOwner() (bool, error) {
	header := c.Header.Get("Authorization")
	if header != "" && header != "Bearer "+Token {
		return false, refusal{http.StatusUnauthorized, "", "Invalid credentials in Authorization header"}
	}
	return header != "", nil
}

var errAnonymous = refusal{http.StatusUnauthorized, "", "Invalid username or password."}

// open returns the repository and the version that a request names, if it may have them.
func (h *Hub) open(c call, wanted need) (*repository, *version, error) {
	isOwner, err := c.isOwner()
	repo := h.repos[c.repo]
	switch {
	case err != nil:
		return nil, nil, err
	case !isOwner && (repo == nil || repo.access == Private || wanted == toWrite):
		return nil, nil, errAnonymous
	case !isOwner && wanted == toRead && repo.access == Gated:
		return nil, nil, refusal{http.StatusUnauthorized, "GatedRepo", "Access to this dataset is restricted"}
	case repo == nil:
		return nil, nil, refusal{http.StatusNotFound, "RepoNotFound", "Repository not found"}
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
