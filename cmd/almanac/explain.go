package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"almanac/analytics/reports/changes"
	"almanac/analytics/reports/explain"
	"almanac/internal/text"
	"almanac/schema"
)

func explainCommand(a *app) *cobra.Command {
	var showBody bool
	command := &cobra.Command{
		Use:   "explain ID|SUBJECT",
		Short: "Follow one capsule from its proof to its score, or list a subject's timeline",
		Example: `  almanac explain 0305f1ab
  almanac explain https://server-1.example/mcp --as-of 2026-10-05`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	read := readAsOf[explain.Explanation](a, command)
	command.Flags().BoolVar(&showBody, "body", false, "print the whole capsule too")
	command.RunE = func(command *cobra.Command, args []string) error {
		explained, err := read(func(db *schema.DB) (explain.Explanation, error) {
			return explain.Target(command.Context(), db, args[0])
		})
		if err != nil {
			return err
		}
		c := explained.Capsule
		return faultsIf(c != nil && !c.Proof.Verifies, report(a, explained, func(p *page, e explain.Explanation) {
			if c == nil {
				describeTimeline(p, e.Timeline)
				return
			}
			describeCapsule(p, c)
			if body := c.Body.Clone(); showBody && body.Indent(jsontext.WithIndent("  ")) == nil {
				p.WriteString("\n" + text.CleanLines(string(body)) + "\n")
			}
		}))
	}
	return command
}

func describeCapsule(p *page, c *explain.Explained) {
	p.field("Capsule", "%s", c.CapsuleID)
	p.field("Kind", "%s", c.Kind)
	p.field("Subject", "%s", c.SubjectID)
	if c.Facet != nil {
		p.field("Facet", "%s", *c.Facet)
	}
	p.field("State", "%s, observed at %s", c.State, text.Time(c.ObservedAt))
	if c.Change != nil {
		describeChange(p, *c.Change)
	}

	p.blank()
	verdict := "verifies"
	if !c.Proof.Verifies {
		verdict = "FAILS: the stored capsule was altered"
	}
	p.field("Merkle proof", "leaf %s of %s, under a root signed by %s: %s", text.Number(c.Proof.Index+1), text.Number(c.Proof.Leaves), c.Proof.KeyID, verdict)
	for _, node := range c.Proof.Path {
		p.field("  path", "%s", node)
	}
	p.field("  root", "%s", c.BatchRoot)

	p.blank()
	if c.Reaction == nil {
		p.linef("No reaction yet: its batch waits for a run.")
		return
	}
	describeControls(p, c.Reaction)
	p.blank()
	describePrediction(p, c.Reaction)
	p.blank()
	describeOutcome(p, c.Reaction)
}

func describeChange(p *page, c changes.Change) {
	p.field("Changed", "from %s, in %.12s at %s; %s", c.FromState, c.PreviousCapsuleID, text.Time(c.PreviousObservedAt), surprise(c))
	if len(c.Fields) == 0 {
		return
	}
	table := text.Table{Header: []string{"field", "was", "is"}, Wrap: true}
	for _, field := range c.Fields {
		table.Add(field.Path, fieldValue(field.OldValue), fieldValue(field.NewValue))
	}
	p.blank()
	p.table(table)
}

func describeControls(p *page, r *explain.Reaction) {
	p.field("Controls", "integrity: %s; negative: %s", r.IntegrityControl, r.NegativeControl)
	if r.ControlReason != "" {
		p.field("", "%s", r.ControlReason)
	}
	for _, probe := range r.Probes {
		p.field("Probe", "%s at %s %s", probe.Result, text.Time(probe.ProbedAt), probe.Reason)
	}
	change := r.Counterfactual
	p.field("Counterfactual", "%s", change.Sentence)
	if change.IsChecked {
		p.field("", "checked: %s from %s to %s gives %s", change.Path, cmp.Or(change.OldValue, "absent"), change.NewValue, change.State)
	} else {
		p.field("", "not checked")
	}
}

func describePrediction(p *page, r *explain.Reaction) {
	p.field("PREDICTED", "%.4f that the state stays, by %s, at run %d with cutoff %s", r.Probability, r.Predictor, r.RunID, text.Time(r.Cutoff))
	p.field("Window", "%s to %s", text.Time(r.OpensAt), text.Time(r.ClosesAt))
	p.blank()
	for _, working := range r.Workings {
		describeWorking(p, working)
	}
	steps := text.Table{Header: []string{"group", "stayed", "of", "(stayed + weight x prior) / (of + weight)", "gives"}}
	for _, s := range r.Arithmetic {
		steps.Add(s.Group, fmt.Sprintf("%.9g", s.S), fmt.Sprintf("%.9g", s.N), fmt.Sprintf("(%.9g + %.9g x %.4f) / (%.9g + %.9g) = %.4f", s.S, s.Weight, s.Prior, s.N, s.Weight, s.Value), s.Gives)
	}
	p.table(steps)
}

func describeOutcome(p *page, r *explain.Reaction) {
	for _, refusal := range r.Refusals {
		p.field("Refused", "%.12s, observed at %s, at the cutoff %s: %s", refusal.ObservationID, text.Time(refusal.ObservedAt), text.Time(refusal.Cutoff), refusal.Reason)
	}
	if r.Outcome == nil {
		p.field("Status", "%s", r.Status)
	} else {
		timing := map[bool]string{true: "a hindcast", false: "predicted live"}[*r.IsHindcast]
		p.field("SCORED", "outcome %d at %s, %s: the next state was %s", *r.Outcome, text.Time(r.ScoredAt), timing, r.NextState)
		p.field("Observation", "%s", r.ObservationID)
	}
	p.blank()
	table := text.Table{Header: []string{"predictor", "probability", "brier", "log loss"}}
	for _, prediction := range r.Predictions {
		table.Add(prediction.Predictor, text.Score(&prediction.Probability), text.Score(prediction.Brier), text.Score(prediction.LogLoss))
	}
	p.table(table)
}

func describeTimeline(p *page, timeline []explain.Moment) {
	var table text.Table
	for i, m := range timeline {
		if i == 0 || m.Kind != timeline[i-1].Kind || m.Facet != timeline[i-1].Facet {
			if i > 0 {
				p.table(table)
				p.blank()
			}
			p.linef("%s", strings.TrimSpace(m.Kind+" "+m.Facet))
			table = text.Table{Header: []string{"observed at", "capsule", "state", "probability", "status", "next state", "brier"}}
		}
		table.Add(text.Time(m.ObservedAt), m.CapsuleID[:12], m.State, text.Score(m.Probability), cmp.Or(m.Status, "no run yet"), m.NextState, text.Score(m.Brier))
	}
	p.table(table)
}
