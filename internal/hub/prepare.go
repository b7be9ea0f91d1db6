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

// filesPerRequest is the Hub's limit.
const filesPerRequest = 256

// localFile is a File as it was when the commit began.
type localFile struct {
	File
	digest
	sample []byte // the Hub tells text from binary by the first 512 bytes
	isLFS  bool
}

// prepare hashes the files, has the Hub check the card, if it is among them, and asks it how to send each.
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
	for some := range slices.Chunk(prepared, filesPerRequest) {
		if err := c.preupload(ctx, repo, some); err != nil {
			return nil, err
		}
	}
	return prepared, nil
}

func inspect(file File) (local localFile, err error) {
	if err := checkPath(file.Path); err != nil {
		return local, err
	}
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
	if err := digestBytes(content).check(f.sha256); err != nil {
		return nil, f.changed(err)
	}
	return content, nil
}

func (f localFile) changed(how error) error {
	return fmt.Errorf("%s changed while it was being published: %w; run the command again", f.DiskPath, how)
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
	if hasStatus(err, http.StatusNotFound) {
		return nil // not every Hub checks cards
	}
	return err
}

// preupload marks the files that go to LFS.
func (c *Client) preupload(ctx context.Context, repo Repo, files []localFile) error {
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
		return err
	}
	verdicts := map[string]verdict{}
	for _, v := range reply.Files {
		verdicts[v.Path] = v
	}
	for i, file := range files {
		v := verdicts[file.Path]
		if v.UploadMode != "lfs" && v.UploadMode != "regular" {
			return fmt.Errorf("%s: found the upload mode %s for %q, wanted lfs or regular", repo, c.quote(v.UploadMode), file.Path)
		}
		if v.ShouldIgnore && v.OID == "" { // passing over it would publish a manifest that lists a missing file
			return fmt.Errorf("%s: the dataset's .gitignore excludes %q; remove that rule on the Hub", repo, file.Path)
		}
		files[i].isLFS = (v.UploadMode == "lfs" || file.IsBulk) && file.size > 0 // storage takes no empty object
	}
	return nil
}
