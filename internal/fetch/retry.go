package fetch

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// MaxRetries is how often a failed request is repeated.
const MaxRetries = 5

const (
	// maxCopies is how many copies of a file may fail their check.
	maxCopies = 3
	// longestWait outlasts the Hub's five-minute window. A server that asks for
	// more is reported at once, so that a daily job fails instead of hanging.
	longestWait = 10 * time.Minute
)

// Pause waits before retry number retry, counted from zero, of something that
// the caller repeats itself.
func (c *Client) Pause(ctx context.Context, retry int) error {
	select {
	case <-ctx.Done():
	case <-time.After(c.options.Wait(plannedWait(retry, nil))):
	}
	return ctx.Err()
}

// announce says that a rate limit is being waited out, once for all the requests that meet it together.
func (c *Client) announce(answer *http.Response, wait time.Duration) {
	if c.options.Notice == nil || answer == nil || answer.StatusCode != http.StatusTooManyRequests && answer.Header.Get("Retry-After") == "" {
		return
	}
	now := time.Now()
	if told := c.toldUntil.Load(); now.Unix() >= told && c.toldUntil.CompareAndSwap(told, now.Add(wait).Unix()) {
		c.options.Notice(fmt.Sprintf("%s is at its rate limit; waiting %s", Origin(answer.Request.URL.String()), wait))
	}
}

func retryPolicy(once bool) retryablehttp.CheckRetry {
	return func(ctx context.Context, answer *http.Response, err error) (bool, error) {
		if err != nil {
			if once || isRefusal(err) {
				return false, nil
			}
			return retryablehttp.DefaultRetryPolicy(ctx, answer, err) // knows that a bad certificate stays bad
		}
		if plannedWait(0, answer) > longestWait {
			return false, nil
		}
		switch answer.StatusCode {
		case http.StatusTooManyRequests:
			return true, nil
		case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
			http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			return !once, nil
		}
		return false, nil
	}
}

// spentQuota matches a RateLimit header with nothing remaining. With some left,
// the 429 came from another quota and the reset time says nothing about it.
var spentQuota = regexp.MustCompile(`;\s*r=0\s*;\s*t=(\d+)`)

// plannedWait is what the server asked for and a second more, or else 1, 2, 4, 8, 8 seconds.
func plannedWait(retry int, answer *http.Response) time.Duration {
	if answer != nil {
		asked := answer.Header.Get("Retry-After")
		if reset := spentQuota.FindStringSubmatch(answer.Header.Get("RateLimit")); reset != nil && answer.StatusCode == http.StatusTooManyRequests {
			asked = reset[1]
		}
		if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
			return time.Duration(seconds+1) * time.Second
		}
	}
	return time.Second << min(retry, 3)
}
