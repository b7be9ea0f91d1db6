// Package fetch is the HTTP plumbing under the Hub client and the reader of the
// publisher's site: retries, time limits, bounded reads and resumable downloads.
//
// It never logs. Its errors name addresses without their queries, because a
// query may be the signature that opens a private file.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// Options configure a Client. The zero value is right for production.
type Options struct {
	// OnlyHTTPS refuses a redirect to plain http, unless it is from one loopback address to another.
	OnlyHTTPS bool
	// Silence is how long a request may go without a byte moving either way.
	// The default is 90 seconds, which outlasts the Hub's own limit on a commit.
	Silence time.Duration
	// Wait is told of each pause before a retry and returns the pause to take.
	// It may be called from several goroutines. Tests pass NoWait.
	Wait func(planned time.Duration) time.Duration
	// Notice, if set, is told when a server's rate limit is being waited out.
	Notice func(message string)
}

// NoWait is an Options.Wait that retries at once.
func NoWait(time.Duration) time.Duration { return 0 }

// Client makes HTTP requests. It is safe for concurrent use.
type Client struct {
	options   Options
	transport transport
	targets   sync.Map // download path to *sync.Mutex
	// toldUntil is the end of the last wait that Notice was told of, in Unix seconds.
	toldUntil atomic.Int64
}

// New returns a client that sends no credentials.
func New(options Options) *Client {
	if options.Wait == nil {
		options.Wait = func(planned time.Duration) time.Duration { return planned }
	}
	return &Client{options: options, transport: newTransport(cmp.Or(options.Silence, 90*time.Second))}
}

// WithToken returns a client that sends a bearer token to the scheme, host and
// port of address, and nowhere else, wherever it is redirected.
func (c *Client) WithToken(address, token string) *Client {
	bearer := &Client{options: c.options, transport: c.transport}
	bearer.transport.origin, bearer.transport.token = Origin(address), token
	return bearer
}

// Request is an exchange whose answer fits in memory.
type Request struct {
	Method string // GET if empty
	URL    string
	Header http.Header
	Body   *io.SectionReader // sent with its length, from the start on each attempt
	Limit  int64             // most bytes accepted in a successful answer
	// Once marks a request that may have taken effect although it failed. It is
	// repeated only after 429, which says that it did not.
	Once bool
	// Check, if set, judges a 200 answer. One that fails is fetched again, and
	// the third failure is a *CorruptError.
	Check func(*Response) error
}

// Response is an answer of any status, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   []byte // for a failure status, only its start
	Origin string // who answered, after redirects
	// Redirects holds the headers of the redirects that led here, latest first.
	Redirects []http.Header
}

// OK reports whether the status is a success.
func (r *Response) OK() bool { return r.Status/100 == 2 }

// Get reads a file of at most limit bytes. A failure status is not an error.
func (c *Client) Get(ctx context.Context, address string, limit int64) (*Response, error) {
	return c.Send(ctx, Request{URL: address, Limit: limit})
}

// Send makes a request, retrying network faults and passing statuses. A failure
// status is not an error: the last answer is returned for the caller to explain.
func (c *Client) Send(ctx context.Context, request Request) (*Response, error) {
	for copies := 1; ; copies++ {
		response, err := c.exchange(ctx, request)
		if err != nil || request.Check == nil || response.Status != http.StatusOK {
			return response, err
		}
		if err = request.Check(response); err == nil {
			return response, nil
		}
		if copies == maxCopies {
			return nil, &CorruptError{URL: redact(request.URL), Err: err}
		}
	}
}

func (c *Client) exchange(ctx context.Context, request Request) (*Response, error) {
	var response *Response
	// Reading inside the retry loop makes a body that breaks off one more fault to retry.
	answer, err := c.open(ctx, request, func(answer *http.Response) (err error) {
		response, err = read(answer, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	if response == nil { // the retries ran out on a failure status
		return read(answer, request)
	}
	return response, nil
}

// open runs the retry loop and returns the last answer, whose body the caller closes.
func (c *Client) open(ctx context.Context, request Request, handle retryablehttp.ResponseHandlerFunc) (*http.Response, error) {
	if Origin(request.URL) == "" {
		return nil, fmt.Errorf("%q is not an http or https address", redact(request.URL))
	}
	outgoing, err := retryablehttp.NewRequestWithContext(ctx, cmp.Or(request.Method, http.MethodGet), request.URL, nil)
	if err != nil {
		return nil, err
	}
	if body := request.Body; body != nil && body.Size() > 0 {
		rewound := func() (io.Reader, error) { return io.NewSectionReader(body, 0, body.Size()), nil }
		if err := outgoing.SetBody(rewound); err != nil {
			return nil, err
		}
		outgoing.ContentLength = body.Size() // object stores reject chunked bodies
	}
	if request.Header != nil {
		outgoing.Header = request.Header.Clone()
	}
	outgoing.SetResponseHandler(handle)

	retrying := retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: c.transport, CheckRedirect: c.checkRedirect},
		RetryMax:     MaxRetries,
		CheckRetry:   retryPolicy(request.Once),
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(_, _ time.Duration, retry int, answer *http.Response) time.Duration {
			c.announce(answer, plannedWait(retry, answer))
			return c.options.Wait(plannedWait(retry, answer))
		},
	}
	answer, err := retrying.Do(outgoing)
	if err != nil {
		if answer != nil {
			answer.Body.Close()
		}
		return nil, explain(ctx, request.URL, err)
	}
	return answer, nil
}

func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would repeat a signed query
	from := via[len(via)-1].URL
	refusal := &RedirectError{From: redact(from.String()), To: redact(next.URL.String())}
	switch {
	case from.Scheme == "https" && next.URL.Scheme != "https":
		refusal.Reason = "that would leave https"
	case c.options.OnlyHTTPS && next.URL.Scheme != "https" && (!IsLoopback(from) || !IsLoopback(next.URL)):
		refusal.Reason = "wanted https://: plain http is for loopback only"
	case len(via) >= 10:
		refusal.Reason = "that is the tenth redirect in a row"
	default:
		return nil
	}
	return refusal
}

func read(answer *http.Response, request Request) (*Response, error) {
	response := &Response{Status: answer.StatusCode, Header: answer.Header, Origin: Origin(answer.Request.URL.String())}
	for hop := answer.Request.Response; hop != nil; hop = hop.Request.Response {
		response.Redirects = append(response.Redirects, hop.Header)
	}
	if !response.OK() {
		// The status is the answer; its text is a courtesy that may be cut short.
		response.Body, _ = io.ReadAll(io.LimitReader(answer.Body, 64<<10))
		return response, nil
	}
	tooLarge := &TooLargeError{URL: redact(request.URL), Limit: request.Limit}
	if answer.ContentLength > request.Limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, answer.Body, request.Limit))
	if isA[*http.MaxBytesError](err) {
		return nil, tooLarge
	} else if err != nil {
		return nil, err
	}
	response.Body = body
	return response, nil
}

// explain turns the last fault of a request into one of this package's errors.
func explain(ctx context.Context, address string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		address, err = failed.URL, failed.Err // its own message quotes the query
	}
	if isRefusal(err) {
		return err
	}
	return &UnreachableError{URL: redact(address), Err: err}
}
