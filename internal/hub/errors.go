package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"almanac/internal/fetch"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	ErrOffline          = errors.New("the Hub is not used in offline mode")
	ErrNoToken          = errors.New("publishing needs a Hub token")
	ErrBadToken         = errors.New("the Hub token is not valid")
	ErrRepoNotFound     = errors.New("no such dataset, or it is private")
	ErrRevisionNotFound = errors.New("no such revision")
	ErrFileNotFound     = errors.New("no such file or folder")
	ErrGated            = errors.New("the dataset is gated")
	ErrForbidden        = errors.New("permission denied")
	ErrRateLimited      = errors.New("the Hub's rate limit is reached")
	ErrUnavailable      = errors.New("the service is failing")
	ErrConflict         = errors.New("something else is writing to the dataset")
	ErrInvalidCard      = errors.New("the Hub rejects the dataset card")
	ErrVisibility       = errors.New("the dataset has another visibility")
	ErrRejected         = errors.New("the request was rejected")
)

var advice = map[error]string{
	ErrOffline:          "unset HF_HUB_OFFLINE, or use a local copy",
	ErrNoToken:          "set HF_TOKEN to a token with write access, or run `hf auth login`",
	ErrBadToken:         "set HF_TOKEN to a current token from the Hub's settings, or run `hf auth login`",
	ErrRepoNotFound:     "check the name, and for a private dataset set HF_TOKEN to a token that may read it",
	ErrRevisionNotFound: "check the branch, tag or commit after @",
	ErrFileNotFound:     "check the path",
	ErrGated:            "ask for access on its Hub page, then set HF_TOKEN to a token of that account",
	ErrForbidden:        "set HF_TOKEN to a token with access to this dataset (write access, to publish)",
	ErrRateLimited:      "run the command again later; requests with HF_TOKEN set have a higher limit",
	ErrUnavailable:      "run the command again later",
	ErrConflict:         "let only one job publish to it, then run the command again",
	ErrInvalidCard:      "correct the metadata at the top of README.md",
	ErrVisibility:       "change it in the dataset's settings on the Hub, or ask for the visibility it has",
}

// Error is a refusal, with advice on what to do about it.
type Error struct {
	Kind    error  // one of the Err values
	Subject string // the dataset or file concerned
	Status  int    // of the answer; zero if the client itself refused
	Detail  string
}

func (e *Error) Error() string {
	text := e.Subject + ": " + e.Kind.Error()
	if e.Detail != "" {
		text += " (" + e.Detail + ")"
	}
	if next, ok := advice[e.Kind]; ok {
		text += "; " + next
	}
	return text
}

func (e *Error) Unwrap() error { return e.Kind }

func (c *Client) checkOnline(subject string) error {
	if c.settings.Offline {
		return &Error{Kind: ErrOffline, Subject: subject}
	}
	return nil
}

func (c *Client) checkWritable(repo Repo) error {
	if c.settings.Token == "" && !c.settings.Offline {
		return &Error{Kind: ErrNoToken, Subject: repo.String()}
	}
	return c.checkOnline(repo.String())
}

// refusal explains a failure status.
func (c *Client) refusal(subject string, response *fetch.Response) *Error {
	if !c.isHub(response.Origin) {
		return storageRefusal(subject, response)
	}
	said := complaint(response)
	detail := fmt.Sprintf("status %d", response.Status)
	if said != "" {
		detail += ", " + c.quote(said)
	}
	if id := response.Header.Get("X-Request-Id"); id != "" {
		detail += ", request " + c.quote(id)
	}
	return &Error{Kind: kindOf(response, said), Subject: subject, Status: response.Status, Detail: detail}
}

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == status
}

// missing takes a 404 without a code, as Hubs other than Hugging Face's give, to be about what was asked for.
func missing(err, kind error) error {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusNotFound && errors.Is(err, ErrRejected) {
		refusal.Kind = kind
	}
	return err
}

// storageRefusal leaves out what the server said, since object stores echo the
// signature. Their 401, 403 and 404 say nothing about the token or the dataset.
func storageRefusal(subject string, response *fetch.Response) *Error {
	detail := fmt.Sprintf("the Hub's storage at %s answered %d", response.Origin, response.Status)
	return &Error{Kind: ErrUnavailable, Subject: subject, Status: response.Status, Detail: detail}
}

// complaint gathers the Hub's own words. A gateway's HTML page yields none.
func complaint(response *fetch.Response) string {
	var body struct {
		Error  string
		Errors []struct{ Message string }
	}
	_ = json.Unmarshal(response.Body, &body)
	var messages []string
	for _, item := range body.Errors {
		messages = append(messages, item.Message)
	}
	return cmp.Or(strings.Join(messages, "; "), body.Error, response.Header.Get("X-Error-Message"))
}

func kindOf(response *fetch.Response, said string) error {
	if strings.Contains(said, "Invalid credentials") {
		return ErrBadToken
	}
	switch response.Header.Get("X-Error-Code") { // more telling than the status
	case "RepoNotFound":
		return ErrRepoNotFound
	case "RevisionNotFound":
		return ErrRevisionNotFound
	case "EntryNotFound":
		return ErrFileNotFound
	case "GatedRepo":
		return ErrGated
	}
	switch status := response.Status; {
	case status == http.StatusUnauthorized:
		return ErrRepoNotFound
	case status == http.StatusForbidden:
		return ErrForbidden
	case status == http.StatusConflict, status == http.StatusPreconditionFailed:
		return ErrConflict
	case status == http.StatusTooManyRequests:
		return ErrRateLimited
	case status == http.StatusRequestTimeout, status >= 500:
		return ErrUnavailable
	}
	return ErrRejected
}

var addressQuery = regexp.MustCompile(`(https?://[^\s?]*)\?\S*`)

// quote makes a server's words safe to print: no token, signed query or control character.
func (c *Client) quote(said string) string {
	if token := c.settings.Token; token != "" {
		said = strings.ReplaceAll(said, string(token), token.String())
	}
	return fmt.Sprintf("%.500q", addressQuery.ReplaceAllString(said, "$1"))
}
