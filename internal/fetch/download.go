package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
)

// PartialSuffix ends the name of a file that is still being downloaded.
const PartialSuffix = ".part"

// Download names a file to save.
type Download struct {
	URL   string
	Path  string // its folder is created
	Limit int64  // most bytes accepted
	// Check judges the finished file before it takes its name: a resumed one may be halves of two versions.
	Check func(path string) error
	// Progress, if set, is given each change in the bytes held, negative when some
	// are discarded. After a success the changes add up to the size of the file.
	Progress func(bytes int64)
}

// Download saves a file. Path appears only once it is whole and checked; until
// then the bytes are beside it, under PartialSuffix, where a later call resumes
// them. A failure status is a *StatusError.
//
// Calls for one path take turns, but two processes must not share a path.
func (c *Client) Download(ctx context.Context, download Download) error {
	turn, _ := c.targets.LoadOrStore(filepath.Clean(download.Path), new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()

	part, err := openPartial(download.Path+PartialSuffix, download.Progress)
	if err != nil {
		return err
	}
	defer part.close()
	for copies := 1; ; copies++ {
		if err := c.complete(ctx, download, part); err != nil {
			return err
		}
		wrong := download.Check(part.file.Name())
		if wrong == nil {
			return part.keepAs(download.Path)
		}
		if ctx.Err() != nil { // an interrupted check says nothing about the bytes
			return ctx.Err()
		}
		if err := part.discard(); err != nil {
			return err
		}
		if copies == maxCopies {
			return &CorruptError{URL: redact(download.URL), Err: wrong}
		}
	}
}

// complete fills the partial file, resuming as long as each few tries get further.
func (c *Client) complete(ctx context.Context, download Download, part *partial) error {
	furthest := part.size
	for retry := 0; ; retry++ {
		resumable, err := c.extend(ctx, download, part)
		if part.size > furthest {
			furthest, retry = part.size, 0
		}
		if !resumable || retry == MaxRetries {
			return err
		}
		if err := c.Pause(ctx, retry); err != nil {
			return err
		}
	}
}

// extend asks once for the rest of the file, and says whether a failure is worth another try.
func (c *Client) extend(ctx context.Context, download Download, part *partial) (resumable bool, err error) {
	if part.size > download.Limit {
		if err := part.discard(); err != nil {
			return false, err
		}
	}
	request := Request{URL: download.URL, Header: http.Header{"Accept-Encoding": {"identity"}}}
	if part.size > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", part.size))
	}
	answer, err := c.open(ctx, request, nil)
	if err != nil {
		return false, err
	}
	defer answer.Body.Close()

	switch status := answer.StatusCode; {
	case status == http.StatusRequestedRangeNotSatisfiable && part.size > 0:
		return false, nil // nothing is left to send; the check decides
	case status == http.StatusPartialContent:
		if found := answer.Header.Get("Content-Range"); !strings.HasPrefix(found, fmt.Sprintf("bytes %d-", part.size)) {
			misplaced := fmt.Errorf("%s: found the range %q, wanted one from byte %d", redact(download.URL), found, part.size)
			return true, errors.Join(misplaced, part.discard())
		}
	case status/100 == 2:
		if err := part.discard(); err != nil {
			return false, err
		}
	default:
		response, err := read(answer, request)
		if err != nil {
			return false, err
		}
		// A signed address expires; asking the first server again yields a fresh one.
		expired := status == http.StatusForbidden && response.Origin != Origin(download.URL)
		return expired, &StatusError{URL: redact(download.URL), Response: response}
	}
	return receive(ctx, download, part, answer)
}

func receive(ctx context.Context, download Download, part *partial, answer *http.Response) (resumable bool, err error) {
	room := download.Limit - part.size
	if answer.ContentLength <= room {
		_, err = io.Copy(part, http.MaxBytesReader(nil, answer.Body, room))
	}
	switch {
	case answer.ContentLength > room || isA[*http.MaxBytesError](err):
		return false, errors.Join(&TooLargeError{URL: redact(download.URL), Limit: download.Limit}, part.discard())
	case err == nil || isA[*fs.PathError](err): // a full disk is no fault of the network
		return false, err
	}
	return true, explain(ctx, download.URL, err)
}
