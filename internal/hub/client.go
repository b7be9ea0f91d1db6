// Package hub reads and publishes datasets on the Hugging Face Hub.
//
// Reads are pinned to a commit and checked against the Hub's hashes. Writes name
// their parent commit and use plain Git LFS. The token goes to the endpoint's
// own scheme, host and port, and appears in no other request and in no error.
//
// The package is tested against hubtest, which in turn is held to the official
// Python client. It has not been tested against the live service.
package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"almanac/internal/fetch"
)

// replyLimit bounds an API reply. A repository's description lists its files,
// of which the Hub advises at most 100,000.
const replyLimit = 64 << 20

// Client talks to one Hub. It is safe for concurrent use. A host that cannot be
// reached is a *fetch.UnreachableError; the Hub's refusals wrap this package's
// Err values.
type Client struct {
	settings  Settings
	hub       *fetch.Client
	anonymous *fetch.Client // for signed addresses, which need no token even on the Hub's origin
}

// New returns a client. It makes no request.
func New(settings Settings, options fetch.Options) (*Client, error) {
	settings.Endpoint = strings.TrimRight(settings.Endpoint, "/")
	if fetch.Origin(settings.Endpoint) == "" || strings.ContainsAny(settings.Endpoint, "@?#") {
		// The value is not repeated: it may hold a password.
		return nil, errors.New("HF_ENDPOINT must be an address such as https://huggingface.co, with no password or query")
	}
	anonymous := fetch.New(options)
	return &Client{settings, anonymous.WithToken(settings.Endpoint, string(settings.Token)), anonymous}, nil
}

// URL returns the address of a repository's page.
func (c *Client) URL(repo Repo) string { return c.settings.Endpoint + "/datasets/" + repo.String() }

func (c *Client) apiURL(repo Repo, rest string) string {
	return c.settings.Endpoint + "/api/datasets/" + repo.String() + "/" + rest
}

func (c *Client) isHub(address string) bool {
	return fetch.Origin(address) == fetch.Origin(c.settings.Endpoint)
}

// send makes a request of the Hub and turns a failure status into an *Error about subject.
func (c *Client) send(ctx context.Context, subject string, request fetch.Request) (*fetch.Response, error) {
	if err := c.checkOnline(subject); err != nil {
		return nil, err
	}
	response, err := c.hub.Send(ctx, request)
	if err != nil {
		return nil, err
	}
	if !response.OK() {
		return nil, c.refusal(subject, response)
	}
	return response, nil
}

// call makes a request of the Hub and decodes its JSON reply.
func call[Reply any](ctx context.Context, c *Client, subject string, request fetch.Request) (reply Reply, header http.Header, err error) {
	request.Limit = replyLimit
	response, err := c.send(ctx, subject, request)
	if err != nil {
		return reply, nil, err
	}
	if err := json.Unmarshal(response.Body, &reply); err != nil {
		return reply, nil, fmt.Errorf("%s: %s did not answer as a Hub does (%w); check HF_ENDPOINT and any proxy", subject, response.Origin, err)
	}
	return reply, response.Header, nil
}

const jsonType = "application/json"

// post builds a request with one JSON value a line. Its callers pass structs of
// strings and numbers, which always encode.
func post[Value any](address, mediaType string, values ...Value) fetch.Request {
	var body bytes.Buffer
	for _, value := range values {
		if err := json.NewEncoder(&body).Encode(value); err != nil {
			panic(err)
		}
	}
	request := fetch.Request{
		Method: http.MethodPost,
		URL:    address,
		Header: http.Header{"Content-Type": {mediaType}},
		Body:   io.NewSectionReader(bytes.NewReader(body.Bytes()), 0, int64(body.Len())),
		Limit:  replyLimit,
	}
	if mediaType == lfsType {
		request.Header.Set("Accept", lfsType)
	}
	return request
}
