package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
)

// The Hub's limits on one request and on one commit.
const (
	filesPerRequest = 256
	maxLFSFiles     = 25_000
	maxInlineBytes  = 1_000_000_000
)

// localFile is a File as it was when the commit began.
type localFile struct {
	File
	digest
	sample []byte // the Hub tells text from binary by the first 512 bytes
	isLFS  bool   // decided by the Hub
}

// prepare hashes the files and has the Hub check the card, if it is among them.
func (c *Client) prepare(ctx context.Context, repo Repo, files []File) ([]localFile, error) {
	prepared := make([]localFile, len(files))
	for i, file := range files {
		local, err := inspect(file)
		if err == nil && file.Path == "README.md" {
			err = c.checkCard(ctx, repo, local)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		prepared[i] = local
	}
	return prepared, nil
}

func inspect(file File) (local localFile, err error) {
	local.File = file
	if local.digest, err = digestFile(file.DiskPath); err != nil {
		return local, err
	}
	opened, err := os.Open(file.DiskPath)
	if err != nil {
		return local, err
	}
	defer opened.Close()
	local.sample, err = io.ReadAll(io.LimitReader(opened, 512))
	return local, err
}

// read returns the bytes that were hashed, or fails.
func (f localFile) read() ([]byte, error) {
	content, err := os.ReadFile(f.DiskPath)
	if err != nil {
		return nil, err
	}
	return content, f.checkUnchanged(digestBytes(content))
}

func (f localFile) checkUnchanged(now digest) error {
	if err := now.check(f.sha256); err != nil {
		return fmt.Errorf("%s changed while it was being published: %w; run the command again", f.DiskPath, err)
	}
	return nil
}

func (c *Client) checkCard(ctx context.Context, repo Repo, card localFile) error {
	content, err := card.read()
	if err != nil {
		return err
	}
	_, err = c.send(ctx, repo.String(), post(c.settings.Endpoint+"/api/validate-yaml", jsonType, struct {
		Content  string `json:"content"`
		RepoType string `json:"repoType"`
	}{string(content), "dataset"}))
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusBadRequest {
		refusal.Kind = ErrInvalidCard
	}
	return err
}

// plan is the part of a change that the repository does not hold yet.
type plan struct {
	files     []localFile
	deletions []string
}

func (p plan) isEmpty() bool { return len(p.files)+len(p.deletions) == 0 }

func (p plan) inlineBytes() (total int64) {
	for _, file := range p.files {
		if !file.isLFS {
			total += file.size
		}
	}
	return total
}

func (c *Client) plan(ctx context.Context, repo Repo, head string, files []localFile, deletions []string) (plan, error) {
	var pending plan
	for some := range slices.Chunk(files, filesPerRequest) {
		differing, err := c.preupload(ctx, repo, some)
		if err != nil {
			return plan{}, err
		}
		pending.files = append(pending.files, differing...)
	}
	if len(pending.files) > maxLFSFiles || pending.inlineBytes() > maxInlineBytes {
		return plan{}, fmt.Errorf("%s: found %d files with %d bytes outside LFS, wanted at most %d and %d in one commit",
			repo, len(pending.files), pending.inlineBytes(), maxLFSFiles, maxInlineBytes)
	}
	if len(deletions) == 0 {
		return pending, nil
	}
	// Deleting a file that is gone would fail the whole commit.
	entries, err := c.Tree(ctx, repo, head, "")
	for _, entry := range entries {
		if slices.Contains(deletions, entry.Path) {
			pending.deletions = append(pending.deletions, entry.Path)
		}
	}
	return pending, err
}

// preupload returns the files that differ from the branch, marked with how to send them.
func (c *Client) preupload(ctx context.Context, repo Repo, files []localFile) ([]localFile, error) {
	type offer struct {
		Path   string `json:"path"`
		Size   int64  `json:"size"`
		Sample []byte `json:"sample"`
	}
	type verdict struct {
		Path, UploadMode, OID string
		ShouldIgnore          bool
	}
	var body struct {
		Files []offer `json:"files"`
	}
	for _, file := range files {
		body.Files = append(body.Files, offer{file.Path, file.size, file.sample})
	}
	reply, _, err := call[struct{ Files []verdict }](ctx, c, repo.String(), post(c.apiURL(repo, "preupload/"+Main), jsonType, body))
	if err != nil {
		return nil, err
	}
	verdicts := map[string]verdict{}
	for _, v := range reply.Files {
		verdicts[v.Path] = v
	}
	var differing []localFile
	for _, file := range files {
		switch v := verdicts[file.Path]; {
		case v.UploadMode != "lfs" && v.UploadMode != "regular":
			return nil, fmt.Errorf("%s: found the upload mode %s for %q, wanted lfs or regular", repo, c.quote(v.UploadMode), file.Path)
		case v.ShouldIgnore && v.OID == "":
			// Passing over it would publish a manifest that lists a missing file.
			return nil, fmt.Errorf("%s: the dataset's .gitignore excludes %q; remove that rule on the Hub", repo, file.Path)
		case file.check(v.OID) != nil:
			file.isLFS = v.UploadMode == "lfs" && file.size > 0 // storage takes no empty object
			differing = append(differing, file)
		}
	}
	return differing, nil
}
