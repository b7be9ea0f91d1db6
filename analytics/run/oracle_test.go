package run_test

import (
	"cmp"
	"slices"
	"time"

	"almanac/internal/synth"
)

// oracle is the method again, a run at a time and with no SQL, to check the set-based steps against.
type oracle struct {
	predictions []*prediction
	arrived     map[string]bool
	latest      map[subject]time.Time
	refusals    []refusal
	lastCutoff  time.Time
}

type subject struct{ kind, id, facet string }

// reading is a capsule; a zero time is one that cannot be read.
type reading struct {
	synth.Capsule
	id      string
	subject subject
	at      time.Time
}

type prediction struct {
	reading
	cutoff, opens, closes time.Time
	probabilities         []float64
	status                string
	observation           reading
	scoredAt              time.Time
	outcome               int
}

type refusal struct {
	CapsuleID, ObservationID, Reason string
	Cutoff                           time.Time
}

const day = 24 * time.Hour

func after(a, b time.Time) bool { return !a.IsZero() && !b.IsZero() && a.After(b) }
func same(a, b time.Time) bool  { return !a.IsZero() && a.Equal(b) }

func (o *oracle) run(cutoff time.Time, arrivals []reading) {
	slices.SortFunc(arrivals, func(a, b reading) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.id, b.id)) })
	arrivals = slices.CompactFunc(arrivals, func(a, b reading) bool { return a.id == b.id })
	fresh := slices.DeleteFunc(slices.Clone(arrivals), func(r reading) bool { return o.arrived[r.id] })
	isAmbiguous := func(r reading) bool {
		return slices.ContainsFunc(fresh, func(other reading) bool {
			return other.subject == r.subject && same(other.at, r.at) && other.State != r.State
		})
	}
	for _, r := range fresh {
		if !after(r.at, cutoff) && r.at.After(o.latest[r.subject]) {
			o.latest[r.subject] = r.at
		}
	}
	var made []*prediction
	for _, r := range fresh {
		p := o.predict(r, cutoff)
		if after(o.latest[r.subject], r.at) {
			p.status = "superseded"
		} else if isAmbiguous(r) {
			p.status = "ambiguous"
		}
		made = append(made, p)
	}
	for _, p := range o.predictions {
		if p.status == "" && cutoff.Sub(p.cutoff) <= 16*day {
			o.meet(p, cutoff, arrivals, isAmbiguous)
		}
	}
	for _, r := range fresh {
		o.arrived[r.id] = true
	}
	o.predictions, o.lastCutoff = append(o.predictions, made...), cutoff
}

func (o *oracle) meet(p *prediction, cutoff time.Time, arrivals []reading, isAmbiguous func(reading) bool) {
	var accepted []reading
	for _, r := range arrivals {
		if r.subject != p.subject {
			continue
		}
		if !o.arrived[r.id] && same(r.at, p.at) {
			p.status = "superseded"
		}
		reason := ""
		switch {
		case o.arrived[r.id]:
			reason = "same_capsule"
		case after(r.at, cutoff):
			reason = "future_dated"
		case !after(r.at, p.cutoff) || !after(r.at, p.at):
			reason = "not_later"
		case after(p.opens, r.at) || after(r.at, p.closes):
			reason = "outside_window"
		case isAmbiguous(r):
			reason = "ambiguous"
		default:
			accepted = append(accepted, r)
			continue
		}
		o.refusals = append(o.refusals, refusal{p.id, r.id, reason, cutoff})
	}
	if p.status == "" && len(accepted) > 0 {
		p.status, p.observation, p.scoredAt = "scored", accepted[0], cutoff
		if accepted[0].State == p.State {
			p.outcome = 1
		}
	}
}

func (o *oracle) predict(r reading, cutoff time.Time) *prediction {
	p := &prediction{reading: r, cutoff: cutoff, closes: cutoff.Add(7 * day)}
	schedule := map[string][2]time.Duration{"measurement.tool_drift": {day, 2 * day}, "measurement.contract_parity": {7 * day, 8 * day}}
	if s, isScheduled := schedule[r.Kind]; isScheduled && !r.at.IsZero() {
		if p.opens = r.at.Truncate(day).Add(s[0]); p.opens.Before(cutoff) {
			p.opens = cutoff
		}
		p.closes = p.opens.Add(s[1])
	}
	scored := func(inGroup func(*prediction) bool) []*prediction {
		return slices.DeleteFunc(slices.Clone(o.predictions), func(q *prediction) bool { return q.status != "scored" || !inGroup(q) })
	}
	shrink := func(group []*prediction, prior, weight float64) float64 {
		stayed := 0
		for _, q := range group {
			stayed += q.outcome
		}
		return (float64(stayed) + weight*prior) / (float64(len(group)) + weight)
	}
	all := scored(func(*prediction) bool { return true })
	kind := scored(func(q *prediction) bool { return q.Kind == r.Kind })
	state := scored(func(q *prediction) bool { return q.Kind == r.Kind && q.State == r.State })
	own := scored(func(q *prediction) bool { return q.subject == r.subject })
	climatology, last := shrink(state, shrink(kind, shrink(all, 0.5, 2), 10), 10), shrink(kind, 0.5, 2)
	if len(own) > 0 {
		last = float64(slices.MaxFunc(own, func(a, b *prediction) int {
			return cmp.Or(a.scoredAt.Compare(b.scoredAt), a.observation.at.Compare(b.observation.at), a.at.Compare(b.at), cmp.Compare(a.id, b.id))
		}).outcome)
	}
	// In the order of the predictors' names.
	p.probabilities = []float64{0.5, climatology, shrink(kind, 0.5, 2), last, shrink(state, 0.5, 2), shrink(own, climatology, 10)}
	return p
}

func (o *oracle) statusOf(p *prediction) string {
	if o.lastCutoff.After(p.closes) || o.lastCutoff.Sub(p.cutoff) > 16*day {
		return cmp.Or(p.status, "unscored")
	}
	return cmp.Or(p.status, "open")
}
