package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"almanac/internal/fetch"
)

// Revision is a commit, and who may read its repository.
type Revision struct {
	Commit  string // 40 hex digits
	Private bool
	Gated   bool
	// Time is the commit's. It is zero if the Hub did not say.
	Time time.Time
}

// IsOpen reports whether anyone may read the repository.
func (r Revision) IsOpen() bool { return !r.Private && !r.Gated }

// Revision resolves a branch, tag or commit. It succeeds on a gated repository
// whose files the token may not read.
func (c *Client) Revision(ctx context.Context, repo Repo, revision string) (Revision, error) {
	type description struct {
		SHA          string
		Private      *bool
		LastModified string
		Gated        json.RawMessage // false, "auto" or "manual"
	}
	subject := Address{Repo: repo, Revision: revision}.String()
	reply, _, err := call[description](ctx, c, subject, fetch.Request{URL: c.apiURL(repo, "revision/"+url.PathEscape(revision))})
	if err != nil && revision == Main { // every repository has it
		return Revision{}, missing(err, ErrRepoNotFound)
	}
	if err != nil {
		return Revision{}, missing(err, ErrRevisionNotFound)
	}
	if !commitPattern.MatchString(reply.SHA) {
		return Revision{}, fmt.Errorf("%s: found the commit %s, wanted 40 hex digits", subject, c.quote(reply.SHA))
	}
	// What is shown and what is uploaded depend on these two, so silence never means open.
	if reply.Private == nil {
		return Revision{}, fmt.Errorf("%s: the Hub did not say whether the dataset is private", subject)
	}
	committed, _ := time.Parse(time.RFC3339, reply.LastModified) // few callers need it, and they say so if it is missing
	return Revision{Commit: reply.SHA, Time: committed, Private: *reply.Private, Gated: string(reply.Gated) != "false"}, nil
}

// ReadFile returns a file of at most limit bytes at a commit, checked against the
// hash that the Hub sends with it. A file that is not there is ErrFileNotFound.
func (c *Client) ReadFile(ctx context.Context, repo Repo, commit, path string, limit int64) ([]byte, error) {
	if err := checkPath(path); err != nil {
		return nil, err
	}
	request := fetch.Request{URL: c.fileURL(repo, commit, path), Limit: limit, Check: c.checkAnnouncedHash}
	response, err := c.send(ctx, Address{repo, commit, path}.String(), request)
	if err != nil {
		return nil, missing(err, ErrFileNotFound)
	}
	return response.Body, nil
}

// checkAnnouncedHash trusts only the Hub's headers: a storage host's ETag can
// look like a SHA-256 without being one.
func (c *Client) checkAnnouncedHash(response *fetch.Response) error {
	var tag string
	for _, header := range append([]http.Header{response.Header}, response.Redirects...) {
		tag = cmp.Or(tag, header.Get("X-Linked-Etag"))
	}
	if tag == "" && c.isHub(response.Origin) {
		tag = response.Header.Get("ETag")
	}
	hash := strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)
	if !hashPattern.MatchString(hash) {
		return nil // a mirror may announce none
	}
	return digestBytes(response.Body).check(hash)
}

// Download saves a listed file at diskPath, unless it is there already. It
// resumes what an earlier call left, and bytes that keep differing from the
// listing are a *fetch.CorruptError. Progress is as in fetch.Download, and may be nil.
func (c *Client) Download(ctx context.Context, repo Repo, commit string, entry Entry, diskPath string, progress func(bytes int64)) error {
	if held, err := entry.Matches(diskPath); held || err != nil {
		if held && progress != nil {
			progress(entry.Size)
		}
		return err
	}
	subject := Address{repo, commit, entry.Path}.String()
	if err := c.checkOnline(subject); err != nil {
		return err
	}
	err := c.hub.Download(ctx, fetch.Download{
		URL:      c.fileURL(repo, commit, entry.Path),
		Path:     diskPath,
		Limit:    entry.Size,
		Progress: progress,
		Check:    func(path string) error { return checkFile(path, entry.Hash) },
	})
	if failed, ok := errors.AsType[*fetch.StatusError](err); ok {
		return missing(c.refusal(subject, failed.Response), ErrFileNotFound)
	}
	return err
}

func (c *Client) fileURL(repo Repo, commit, path string) string {
	return c.URL(repo) + "/resolve/" + url.PathEscape(commit) + "/" + escapePath(path)
}
