package synth

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/internal/wire"
)

const day = 24 * time.Hour

// Archive describes a synthetic history. The same values give the same bytes.
type Archive struct {
	Seed uint64
	// Start is midnight UTC of the first day.
	Start        time.Time
	Days, PerDay int
	// BatchSize, if set, splits each kind into batches of at most so many capsules.
	BatchSize int
	// OneKind puts all capsules of a day in one kind.
	OneKind bool
	// Padding adds about so many bytes to each capsule.
	Padding int
}

// DayFolder names the folder that holds day n, counted from 0.
func (a Archive) DayFolder(n int) string { return a.Start.AddDate(0, 0, n).Format(time.DateOnly) }

// Write generates the archive into dir: the key, and one site tree a day.
func (a Archive) Write(ctx context.Context, dir string) error {
	publisher := NewPublisher("")
	for n := range a.Days {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := a.Day(publisher, n).Write(filepath.Join(dir, a.DayFolder(n)), time.Time{}); err != nil {
			return err
		}
	}
	return publisher.WriteKey(dir)
}

// Day measures and publishes day n.
func (a Archive) Day(publisher *Publisher, n int) *Publication {
	midnight := a.Start.AddDate(0, 0, n)
	measured := kinds
	if a.OneKind {
		measured = []kind{kinds[2]}
		measured[0].share = 1000
	}
	var batches []*Batch
	var signers errgroup.Group
	signers.SetLimit(runtime.GOMAXPROCS(0))
	for _, k := range measured {
		count := max(1, a.PerDay*k.share/1000)
		size := cmp.Or(a.BatchSize, count)
		for first := 0; first < count; first += size {
			batch := new(Batch)
			batches = append(batches, batch)
			signers.Go(func() error {
				*batch = *publisher.BatchOf(k.adapter, midnight.Add(8*time.Hour), k.name, min(size, count-first), func(i int) Capsule {
					return a.capsule(k, n, (first+i)+count*(n%k.period), count)
				})
				return nil
			})
		}
	}
	_ = signers.Wait() // no signer fails
	return publisher.Publish(midnight.Add(8*time.Hour+11*time.Minute), batches...)
}

// reading is what happened to one subject on one day.
type reading struct {
	seed         uint64
	day, subject int
	// off is the subject's less usual state; failed, a reading that did not work.
	off, failed bool
	noise       uint64
}

func (a Archive) capsule(k kind, n, subject, perDay int) Capsule {
	r := a.read(k, n, subject)
	if r.noise%40 == 0 { // the usual subject is skipped, and a stranger is read once
		r.subject += perDay * k.period * (n + 1)
	}
	observedAt := a.Start.AddDate(0, 0, n).Add(4*time.Hour + time.Duration(r.noise>>20%7200)*time.Second)
	c := Capsule{Kind: k.name, ObservedAt: observedAt.Format(time.RFC3339), Limitations: limitations}
	k.shape(r, &c)
	batchwide := reading{seed: a.Seed, subject: -1}
	c.Sources = fmt.Sprintf(`{"record_sha256":%q,"record_signature_payload_sha256":%q,"response_sha256":%q,"rows_file_sha256":%q}`,
		batchwide.digest("record", n), batchwide.digest("payload", n), r.digest("response", n), batchwide.digest("rows", n))
	if a.Padding > 0 {
		const row = len(`["tool-000","0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"],`)
		rows := make([]string, max(1, a.Padding/row))
		for i := range rows {
			rows[i] = fmt.Sprintf(`["tool-%03d",%q]`, i, r.digest("padding", i/3))
		}
		c.Observed = strings.TrimSuffix(c.Observed, "}") + `,"x_padding":[` + strings.Join(rows, ",") + "]}"
	}
	return c
}

// read draws a subject's state from a chain of two. As in real histories, the usual state lasts much longer than the other,
// and a fifth of the subjects leave it more often. Each period's draw either sets the state, whatever it was,
// or keeps it; so the state is that of the latest draw that set one, and no day needs the one before.
func (a Archive) read(k kind, n, subject int) reading {
	stream := a.Seed<<40 ^ uint64(len(k.adapter)+k.share)<<28 ^ uint64(subject)
	draw := func(step int) uint64 { return rand.NewPCG(stream, uint64(step+2)*0x9e3779b97f4a7c15).Uint64() }
	const returnPercent = 35
	leavePercent := uint64(4)
	if draw(-1)%5 == 0 {
		leavePercent = 20
	}
	step, setPercent := n/k.period, leavePercent+returnPercent
	noise := draw(step) >> 24
	for step > 0 && draw(step)%100 >= setPercent {
		step--
	}
	return reading{seed: a.Seed, day: n, subject: subject, off: draw(step)>>8%setPercent < leavePercent, failed: noise>>8%50 == 0, noise: noise}
}

func (r reading) digest(what string, n int) string {
	return wire.Sum(fmt.Append(nil, r.seed, r.subject, what, n)).String()
}
