package main

import (
	"cmp"
	"sync"

	"almanac/cmd/internal/jobs"
	"almanac/ingest/source"
	"almanac/internal/hub"
)

// jobs gives the jobs their warehouse and their way to the network.
func (a *app) jobs() jobs.Env {
	return jobs.Env{
		Warehouse:  a.options,
		Progress:   a.progress(),
		SigningKey: a.getenv("ALMANAC_KEY"),
		Remote: source.Remote{
			Hub:  sync.OnceValues(a.hub),
			HTTP: a.http,
			Site: cmp.Or(a.getenv("ALMANAC_SITE"), source.PublisherSite),
		},
	}
}

func (a *app) hub() (*hub.Client, error) {
	settings, err := hub.LoadSettings(a.getenv)
	if err != nil {
		return nil, err
	}
	return hub.New(settings, a.http)
}
