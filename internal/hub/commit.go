package hub

import (
	"context"
	"errors"
	"net/http"

	"almanac/internal/fetch"
)

// File is a local file and its place in a repository.
type File struct {
	Path     string // in the repository, with slashes
	DiskPath string
	IsBulk   bool // goes to LFS, even where the Hub would take it inside the commit
}

// Change is one commit to Main.
type Change struct {
	Summary   string
	Parent    string // the head that the caller has looked at
	Files     []File
	Deletions []string // paths of files that the parent holds
	// Progress is given the size of each piece as it is stored, perhaps from several goroutines.
	Progress func(bytes int64)
}

// SetbackError is a commit that may have landed although it failed, that was too
// large, or that another one came before. Only the head tells what is left to send.
type SetbackError struct{ Err error }

func (e *SetbackError) Error() string { return e.Err.Error() }
func (e *SetbackError) Unwrap() error { return e.Err }

// Commit puts a change on top of its parent, atomically, and returns the new
// head. It leaves to the caller both comparing files and trying again.
func (c *Client) Commit(ctx context.Context, repo Repo, change Change) (head string, err error) {
	if err := c.checkWritable(repo); err != nil {
		return "", err
	}
	files, err := c.prepare(ctx, repo, change.Files)
	if err != nil {
		return "", err
	}
	if err := c.upload(ctx, repo, files, change.Progress); err != nil {
		return "", err
	}
	head, err = c.sendCommit(ctx, repo, change, files)
	_, isUnreachable := errors.AsType[*fetch.UnreachableError](err)
	if isUnreachable || errors.Is(err, ErrUnavailable) || errors.Is(err, ErrConflict) || hasStatus(err, http.StatusRequestEntityTooLarge) {
		return "", &SetbackError{err}
	}
	return head, err
}

// Pause waits before retry number retry, counted from zero, of a commit.
func (c *Client) Pause(ctx context.Context, retry int) error { return c.hub.Pause(ctx, retry) }

// commitLine is one line of a commit: the header, a file, an LFS file or a deletion.
type commitLine struct {
	Key   string      `json:"key"`
	Value commitValue `json:"value"`
}

type commitValue struct {
	Summary      string `json:"summary,omitzero"`
	ParentCommit string `json:"parentCommit,omitzero"`
	Path         string `json:"path,omitzero"`
	Content      []byte `json:"content,omitzero"` // an empty file is empty, not nil, and is sent
	Encoding     string `json:"encoding,omitzero"`
	Algo         string `json:"algo,omitzero"`
	OID          string `json:"oid,omitzero"`
	Size         int64  `json:"size,omitzero"`
}

func (c *Client) sendCommit(ctx context.Context, repo Repo, change Change, files []localFile) (string, error) {
	var inline int64
	lines := []commitLine{{"header", commitValue{Summary: change.Summary, ParentCommit: change.Parent}}}
	for _, file := range files {
		if file.isLFS {
			lines = append(lines, commitLine{"lfsFile", commitValue{Path: file.Path, Algo: "sha256", OID: file.sha256, Size: file.size}})
			continue
		}
		content, err := file.read()
		if err != nil {
			return "", err
		}
		inline += file.size
		lines = append(lines, commitLine{"file", commitValue{Path: file.Path, Content: content, Encoding: "base64"}})
	}
	for _, path := range change.Deletions {
		lines = append(lines, commitLine{"deletedFile", commitValue{Path: path}})
	}
	request := post(c.apiURL(repo, "commit/"+Main), "application/x-ndjson", lines...)
	request.Once = true
	reply, _, err := call[struct{ CommitOID string }](ctx, c, repo.String(), request)
	if err != nil {
		return "", err
	}
	if !commitPattern.MatchString(reply.CommitOID) {
		return "", &Error{Kind: ErrUnavailable, Subject: repo.String(), Detail: "the answer to the commit names no commit"}
	}
	change.Progress(inline)
	return reply.CommitOID, nil
}
