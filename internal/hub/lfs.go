package hub

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"almanac/internal/fetch"
)

const (
	lfsType = "application/vnd.git-lfs+json"
	// parallelUploads bounds the objects in flight, and the parts of each.
	parallelUploads = 4
)

type lfsObject struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

type lfsAction struct {
	Href   string
	Header map[string]string
}

// lfsInstruction is the Hub's answer for one object. No upload means that it is stored already.
type lfsInstruction struct {
	OID     string
	Error   *struct{ Message string }
	Actions struct{ Upload, Verify *lfsAction }
}

// upload stores the LFS files among files, each distinct content once.
func (c *Client) upload(ctx context.Context, repo Repo, files []localFile, progress func(int64)) error {
	var distinct []localFile
	seen := map[string]bool{}
	for _, file := range files {
		if file.isLFS && !seen[file.sha256] {
			seen[file.sha256] = true
			distinct = append(distinct, file)
		}
	}
	for some := range slices.Chunk(distinct, filesPerRequest) {
		instructions, err := c.batch(ctx, repo, some)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelUploads)
		for _, file := range some {
			if actions := instructions[file.sha256].Actions; actions.Upload != nil {
				object := transfer{c, Address{repo, Main, file.Path}.String(), file, progress}
				group.Go(func() error { return object.run(ctx, *actions.Upload, actions.Verify) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// batch asks where to put each file, and returns the instructions by SHA-256.
func (c *Client) batch(ctx context.Context, repo Repo, files []localFile) (map[string]lfsInstruction, error) {
	type ref struct {
		Name string `json:"name"`
	}
	body := struct {
		Operation string      `json:"operation"`
		Transfers []string    `json:"transfers"`
		HashAlgo  string      `json:"hash_algo"`
		Ref       ref         `json:"ref"`
		Objects   []lfsObject `json:"objects"`
	}{"upload", []string{"basic", "multipart"}, "sha256", ref{Main}, nil}
	for _, file := range files {
		body.Objects = append(body.Objects, lfsObject{file.sha256, file.size})
	}
	request := post(c.URL(repo)+".git/info/lfs/objects/batch", lfsType, body)
	reply, _, err := call[struct{ Objects []lfsInstruction }](ctx, c, repo.String(), request)
	if err != nil {
		return nil, err
	}
	instructions := map[string]lfsInstruction{}
	for _, instruction := range reply.Objects {
		instructions[instruction.OID] = instruction
	}
	for _, file := range files {
		subject := Address{repo, Main, file.Path}.String()
		if instruction, ok := instructions[file.sha256]; !ok {
			return nil, fmt.Errorf("%s: the Hub did not say where to upload it", subject)
		} else if instruction.Error != nil {
			return nil, &Error{Kind: ErrRejected, Subject: subject, Detail: c.quote(instruction.Error.Message)}
		}
	}
	return instructions, nil
}

// transfer is the upload of one object.
type transfer struct {
	client   *Client
	subject  string
	file     localFile
	progress func(int64)
}

type uploadedPart struct {
	Number int    `json:"partNumber"`
	ETag   string `json:"etag"`
}

func (t transfer) run(ctx context.Context, upload lfsAction, verify *lfsAction) error {
	content, err := os.Open(t.file.DiskPath)
	if err != nil {
		return err
	}
	defer content.Close()

	var parts []uploadedPart
	if _, isMultipart := upload.Header["chunk_size"]; isMultipart {
		parts, err = t.putParts(ctx, content, upload.Header)
	} else {
		_, err = t.put(ctx, upload, io.NewSectionReader(content, 0, t.file.size))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Storage need not hash parts, so a file rewritten under us would be kept under
	// the wrong name. That also explains a failed upload better than its status does.
	if changed := checkFile(t.file.DiskPath, t.file.sha256); changed != nil {
		return t.file.changed(changed)
	}
	if err != nil {
		return err
	}
	if parts != nil {
		_, err := t.store(ctx, post(upload.Href, lfsType, struct {
			OID   string         `json:"oid"`
			Parts []uploadedPart `json:"parts"`
		}{t.file.sha256, parts}))
		if err != nil {
			return err
		}
	}
	// Verifying takes the token, so it is done only on the Hub's own origin.
	if verify != nil && t.client.isHub(verify.Href) {
		_, err = t.client.send(ctx, t.subject, post(verify.Href, jsonType, lfsObject{t.file.sha256, t.file.size}))
	}
	return err
}

// putParts uploads the slices of a file. The numbered keys of header hold their addresses.
func (t transfer) putParts(ctx context.Context, content io.ReaderAt, header map[string]string) ([]uploadedPart, error) {
	addresses := map[uint64]string{}
	for key, address := range header {
		if number, err := strconv.ParseUint(key, 10, 64); err == nil {
			addresses[number] = address
		}
	}
	partSize, err := strconv.ParseInt(header["chunk_size"], 10, 64)
	if err != nil || partSize <= 0 || int64(len(addresses)) != (t.file.size-1)/partSize+1 {
		return nil, fmt.Errorf("%s: the Hub offered %d parts of %s bytes, which do not fit a file of %d",
			t.subject, len(addresses), t.client.quote(header["chunk_size"]), t.file.size)
	}
	parts := make([]uploadedPart, len(addresses))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for i, number := range slices.Sorted(maps.Keys(addresses)) {
		group.Go(func() error {
			start := int64(i) * partSize
			tag, err := t.put(ctx, lfsAction{Href: addresses[number]}, io.NewSectionReader(content, start, min(partSize, t.file.size-start)))
			if err == nil && tag == "" {
				return fmt.Errorf("%s: storage gave no ETag for part %d", t.subject, i+1)
			}
			parts[i] = uploadedPart{i + 1, tag}
			return err
		})
	}
	return parts, group.Wait()
}

func (t transfer) put(ctx context.Context, to lfsAction, body *io.SectionReader) (etag string, err error) {
	request := fetch.Request{Method: http.MethodPut, URL: to.Href, Header: http.Header{}, Body: body, Limit: replyLimit}
	for name, value := range to.Header {
		if !strings.Contains(value, string(t.client.settings.Token)) { // not even at the Hub's bidding
			request.Header.Set(name, value)
		}
	}
	response, err := t.store(ctx, request)
	if err != nil {
		return "", err
	}
	t.progress(body.Size())
	return response.Header.Get("ETag"), nil
}

// store makes a request of a signed address.
func (t transfer) store(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	response, err := t.client.anonymous.Send(ctx, request)
	if err == nil && !response.OK() {
		return nil, storageRefusal(t.subject, response)
	}
	return response, err
}
