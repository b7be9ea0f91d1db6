package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"almanac/internal/fetch"
)

// Visibility says who may see a repository. The zero value makes a new
// repository private and accepts an existing one as it is.
type Visibility string

// The visibilities that a caller can insist on.
const (
	Private Visibility = "private"
	Public  Visibility = "public"
)

// EnsureRepo creates a repository if it is missing, and returns the head of Main.
// It never changes a visibility: finding one other than that asked for is ErrVisibility.
func (c *Client) EnsureRepo(ctx context.Context, repo Repo, visibility Visibility) (Revision, error) {
	if err := c.checkWritable(repo); err != nil {
		return Revision{}, err
	}
	head, err := c.Revision(ctx, repo, Main)
	if errors.Is(err, ErrRepoNotFound) {
		visibility = cmp.Or(visibility, Private)
		head, err = c.create(ctx, repo, visibility)
	}
	if err != nil {
		return Revision{}, err
	}
	found := Public
	if head.Private {
		found = Private
	}
	if visibility != "" && visibility != found {
		return Revision{}, &Error{Kind: ErrVisibility, Subject: repo.String(), Detail: fmt.Sprintf("found %s, wanted %s", found, visibility)}
	}
	return head, nil
}

func (c *Client) create(ctx context.Context, repo Repo, visibility Visibility) (Revision, error) {
	request := post(c.settings.Endpoint+"/api/repos/create", jsonType, struct {
		Type         string     `json:"type"`
		Organization string     `json:"organization"`
		Name         string     `json:"name"`
		Visibility   Visibility `json:"visibility"`
	}{"dataset", repo.Owner, repo.Name, visibility})

	for retry := 0; ; retry++ {
		_, createErr := c.send(ctx, "creating "+repo.String(), request)
		refusal, refused := errors.AsType[*Error](createErr)
		if createErr != nil && !refused {
			return Revision{}, createErr
		}
		// Whatever the answer, the repository may exist by now. A 409 also means
		// that another operation is in the way, and only looking tells which.
		head, err := c.Revision(ctx, repo, Main)
		if !errors.Is(err, ErrRepoNotFound) {
			return head, err
		}
		if retry == fetch.MaxRetries || (refused && refusal.Status != http.StatusConflict) {
			if refused && refusal.Status == http.StatusConflict {
				return Revision{}, fmt.Errorf("%w (creating it failed: %s)", err, refusal.Detail) // it exists, hidden from this token
			}
			return Revision{}, cmp.Or(createErr, err)
		}
		if err := c.hub.Pause(ctx, retry); err != nil {
			return Revision{}, err
		}
	}
}
