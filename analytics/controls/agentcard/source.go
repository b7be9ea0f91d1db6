package agentcard

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
)

// Request asks for a document. SHA256 is set for a card, and only helps a
// source to find it: Probe checks the hash itself.
type Request struct {
	URL, SHA256 string
}

// Source gives cards and key documents.
type Source interface {
	Fetch(ctx context.Context, request Request) ([]byte, error)
}

// Document is one read: the bytes at URL, or the Failure that kept them from us.
type Document struct {
	URL     string
	Body    []byte
	Failure string
}

// Evidence is what a probe read, one document to a URL. As a Source it serves
// the same again, failures included.
type Evidence []Document

// Fetch implements Source.
func (e Evidence) Fetch(_ context.Context, request Request) ([]byte, error) {
	switch i := e.index(request.URL); {
	case i < 0:
		return nil, errors.New("not in the stored evidence")
	case e[i].Failure != "":
		return nil, errors.New(e[i].Failure)
	default:
		return e[i].Body, nil
	}
}

func (e Evidence) index(url string) int {
	return slices.IndexFunc(e, func(d Document) bool { return d.URL == url })
}

// recorder reads each URL once and answers from what it stored, so that a
// finding can rest on nothing but its evidence.
type recorder struct {
	source   Source
	evidence Evidence
}

func (r *recorder) Fetch(ctx context.Context, request Request) ([]byte, error) {
	if r.evidence.index(request.URL) < 0 {
		body, err := r.source.Fetch(ctx, request)
		document := Document{URL: request.URL, Body: body}
		if err != nil {
			document = Document{URL: request.URL, Failure: strings.ToValidUTF8(err.Error(), "\uFFFD")}
		}
		r.evidence = append(r.evidence, document)
	}
	return r.evidence.Fetch(ctx, request)
}

const maxDocumentBytes = 1 << 20

func readDocument(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxDocumentBytes+1))
	if len(body) > maxDocumentBytes {
		return nil, errors.New("the document is larger than 1 MiB")
	}
	return body, err
}
