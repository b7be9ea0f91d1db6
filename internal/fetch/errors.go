package fetch

import (
	"errors"
	"fmt"
	"net/http"
)

// UnreachableError is a network fault that outlasted the retries.
type UnreachableError struct {
	URL string
	Err error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("cannot reach %s: %v; check the address, the network and HTTPS_PROXY, then run the command again", e.URL, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// StatusError is a download that was answered with a failure status.
type StatusError struct {
	URL      string
	Response *Response
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s: %s answered %d %s", e.URL, e.Response.Origin, e.Response.Status, http.StatusText(e.Response.Status))
}

// TooLargeError is an answer longer than the caller allowed.
type TooLargeError struct {
	URL   string
	Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is larger than the limit of %d bytes", e.URL, e.Limit)
}

// CorruptError is a file of which every copy failed the caller's check. It wraps
// the last failure.
type CorruptError struct {
	URL string
	Err error
}

func (e *CorruptError) Error() string {
	return fmt.Sprintf("%s arrived wrong %d times and was discarded: %v; try again later", e.URL, maxCopies, e.Err)
}

func (e *CorruptError) Unwrap() error { return e.Err }

// RedirectError is a redirect that was not followed.
type RedirectError struct {
	From, To, Reason string
}

func (e *RedirectError) Error() string {
	return fmt.Sprintf("%s redirects to %s: %s", e.From, e.To, e.Reason)
}

// isRefusal tells our own refusals, which no retry can change, from network faults.
func isRefusal(err error) bool { return isA[*RedirectError](err) || isA[*TooLargeError](err) }

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
