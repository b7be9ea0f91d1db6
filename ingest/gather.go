package ingest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/ingest/source"
	"almanac/internal/wire"
)

// DefaultSourceTimeout outlasts a few of the Hub's five-minute rate limits.
const DefaultSourceTimeout = 30 * time.Minute

// sourcesAtOnce keeps a slow source from holding up the site, which will not wait.
const sourcesAtOnce = 4

// SourcesError says which sources failed, after all that came from any source has been loaded.
type SourcesError struct{ Failures []string }

func (e *SourcesError) Error() string { return strings.Join(e.Failures, "\n") }

// delivery is what the sources gave.
type delivery struct {
	source.Found
	// failures has a message for each source that failed.
	failures []string
	// isUnanswered is set if every source failed.
	isUnanswered bool
	// scratch is a folder that goes with the delivery.
	scratch string
}

// failure is a *SourcesError, or nil if every source answered.
func (d delivery) failure() error {
	if len(d.failures) == 0 {
		return nil
	}
	return &SourcesError{d.failures}
}

// gather fetches from every source, whichever of them fail, and calls load. Downloads
// wait in the folder downloads until they are loaded; with "" they are not kept.
func (o Options) gather(ctx context.Context, wants source.Wants, downloads string, load func(delivery) error) (err error) {
	var d delivery
	if d.scratch, err = os.MkdirTemp("", "almanac-ingest-"); err != nil {
		return err
	}
	defer os.RemoveAll(d.scratch)
	addresses := slices.Compact(slices.Sorted(slices.Values(o.Sources)))
	requests, found, failures := make([]source.Request, len(addresses)), make([]source.Found, len(addresses)), make([]error, len(addresses))
	var fetchers errgroup.Group
	fetchers.SetLimit(sourcesAtOnce)
	for i, address := range addresses {
		own := filepath.Join(cmp.Or(downloads, d.scratch), wire.Sum([]byte(address)).Short())
		requests[i] = source.Request{Wants: wants, Downloads: own, Inbox: own + ".inbox", Scratch: d.scratch, ShowSubjects: o.ShowSubjects, Progress: o.Progress}
		fetchers.Go(func() error {
			found[i], failures[i] = o.fetch(ctx, address, requests[i])
			return ctx.Err()
		})
	}
	if err := fetchers.Wait(); err != nil {
		return err
	}
	var spent []string
	for i, r := range requests {
		d.Add(found[i])
		if spent = append(spent, r.Inbox); failures[i] == nil {
			spent = append(spent, r.Downloads)
		} else {
			d.failures = append(d.failures, failures[i].Error())
		}
	}
	d.isUnanswered = len(d.failures) == len(addresses)
	if err := load(d); err != nil {
		return err
	}
	for _, folder := range spent {
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	return d.failure()
}

// fetch gives what one source has. Its error names the source.
func (o Options) fetch(ctx context.Context, address string, r source.Request) (source.Found, error) {
	place, err := source.Open(address, o.Remote)
	if err != nil {
		return source.Found{}, err // the address may hold a password
	}
	timeout := cmp.Or(o.SourceTimeout, DefaultSourceTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := place.Fetch(ctx, r)
	switch {
	case err != nil && ctx.Err() != nil && source.IsRemote(address):
		err = fmt.Errorf("%s did not finish within %s; run this again to go on, or allow longer with --source-timeout", address, timeout)
	case err != nil && !strings.Contains(err.Error(), address):
		err = fmt.Errorf("%s: %w", address, err)
	// Capsules alone are enough: they may belong to records from elsewhere.
	case err == nil && len(found.Documents)+found.Unwanted+len(found.Oversized) == 0 && !slices.ContainsFunc(found.Loose, holdsCapsules):
		err = fmt.Errorf("found nothing to load in %s: looked for %s", address, source.LookedFor)
	}
	return found, err
}
