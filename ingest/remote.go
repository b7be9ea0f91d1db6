package ingest

import "context"

type Remote struct{}

func (l *loader) fetch(ctx context.Context, source string) (finds, error) { return finds{}, nil }
