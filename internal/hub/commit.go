package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/internal/fetch"
)

// File is a local file and its place in a repository.
type File struct {
	Path     string // in the repository, with slashes
	DiskPath string
}

// Change is what one commit to Main should bring about.
type Change struct {
	Summary   string
	Parent    string // the head that the caller has looked at
	Files     []File
	Deletions []string // paths of files; those already gone are passed over
	// Guard is called when the head is found to have moved, before anything is
	// put on top of it. Its error ends the commit. The new head may be this very
	// change, whose answer was lost. Without a guard, a moved head is ErrConflict
	// unless it already holds the whole change.
	Guard func(ctx context.Context, head string) error
	// Progress, if set, is given the size of each piece as it is stored. It may be
	// called from several goroutines.
	Progress func(bytes int64)
}

// Result says what a commit did.
type Result struct {
	Head    string   // holds the change; the parent for the next one
	Written []string // sorted, without the files that were unchanged
	Deleted []string
}

// Changed reports whether a commit was made.
func (r Result) Changed() bool { return len(r.Written)+len(r.Deleted) > 0 }

// Commit makes Main hold a change, atomically, sending only what differs. If
// nothing does, it makes no commit.
//
// After a timeout or a 5xx the commit may have landed, and after a 409 or 412
// another one may have. Commit then reads the head again, consults the guard and
// sends what still differs, up to fetch.MaxRetries times.
func (c *Client) Commit(ctx context.Context, repo Repo, change Change) (Result, error) {
	if err := c.checkWritable(repo); err != nil {
		return Result{}, err
	}
	if err := change.check(); err != nil {
		return Result{}, fmt.Errorf("%s: cannot commit: %w", repo, err)
	}
	if change.Progress == nil {
		change.Progress = func(int64) {}
	}
	files, err := c.prepare(ctx, repo, change.Files)
	if err != nil {
		return Result{}, err
	}

	result := Result{Head: change.Parent}
	var setback error // why the last round did not finish
	for round := 0; ; round++ {
		pending, err := c.plan(ctx, repo, result.Head, files, change.Deletions)
		if err != nil {
			return Result{}, err
		}
		if !pending.isEmpty() {
			if change.Guard == nil && result.Head != change.Parent {
				return Result{}, headMoved(repo, result.Head, change.Parent)
			}
			if round > fetch.MaxRetries {
				return Result{}, setback
			}
			if err := c.upload(ctx, repo, pending.files, change.Progress); err != nil {
				return Result{}, err
			}
			var commit string
			commit, setback = c.sendCommit(ctx, repo, change, result.Head, pending)
			switch {
			case setback == nil:
				result.record(pending)
				result.Head = commit
				return result, nil
			case mayHaveLanded(setback):
				result.record(pending)
			case !errors.Is(setback, ErrConflict):
				return Result{}, setback
			}
			if err := c.hub.Pause(ctx, round); err != nil {
				return Result{}, err
			}
		}

		// An empty plan needs this too: the Hub compared the files with its head, which may not be ours.
		head, err := c.Revision(ctx, repo, Main)
		switch {
		case err != nil:
			return Result{}, err
		case head.Commit == result.Head && pending.isEmpty():
			return result, nil
		case head.Commit == result.Head:
			continue
		case round > fetch.MaxRetries:
			return Result{}, headMoved(repo, head.Commit, result.Head)
		case change.Guard != nil:
			if err := change.Guard(ctx, head.Commit); err != nil {
				return Result{}, err
			}
		}
		if pending.isEmpty() {
			setback = headMoved(repo, head.Commit, result.Head)
		}
		result.Head = head.Commit
	}
}

func (change Change) check() error {
	if strings.TrimSpace(change.Summary) == "" {
		return errors.New("the summary is empty")
	}
	if !commitPattern.MatchString(change.Parent) {
		return fmt.Errorf("found the parent %q, wanted 40 hex digits", change.Parent)
	}
	paths := slices.Clone(change.Deletions)
	for _, file := range change.Files {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	for i, path := range paths {
		if i > 0 && path == paths[i-1] {
			return fmt.Errorf("%q is named twice", path)
		}
		if err := checkPath(path); err != nil {
			return err
		}
	}
	return nil
}

func (r *Result) record(sent plan) {
	for _, file := range sent.files {
		r.Written = append(r.Written, file.Path)
	}
	r.Written = slices.Compact(slices.Sorted(slices.Values(r.Written)))
	r.Deleted = slices.Compact(slices.Sorted(slices.Values(append(r.Deleted, sent.deletions...))))
}

func mayHaveLanded(err error) bool {
	_, unreachable := errors.AsType[*fetch.UnreachableError](err)
	return unreachable || errors.Is(err, ErrUnavailable)
}

func headMoved(repo Repo, found, wanted string) error {
	return &Error{Kind: ErrConflict, Subject: repo.String(), Detail: fmt.Sprintf("found the head %s, wanted %s", found, wanted)}
}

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

func (c *Client) sendCommit(ctx context.Context, repo Repo, change Change, parent string, pending plan) (string, error) {
	lines := []commitLine{{"header", commitValue{Summary: change.Summary, ParentCommit: parent}}}
	for _, file := range pending.files {
		if file.isLFS {
			lines = append(lines, commitLine{"lfsFile", commitValue{Path: file.Path, Algo: "sha256", OID: file.sha256, Size: file.size}})
			continue
		}
		content, err := file.read()
		if err != nil {
			return "", err
		}
		lines = append(lines, commitLine{"file", commitValue{Path: file.Path, Content: content, Encoding: "base64"}})
	}
	for _, path := range pending.deletions {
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
	change.Progress(pending.inlineBytes())
	return reply.CommitOID, nil
}
