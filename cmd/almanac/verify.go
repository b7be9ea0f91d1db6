package main

import (
	"strings"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

func verifyCommand(a *app) *cobra.Command {
	var flags sourceFlags
	command := &cobra.Command{
		Use:   "verify PATH...",
		Short: "Check archives, single capsules, an export or a backup, with no warehouse",
		Long: `Make ingest's checks and list every fault, storing nothing. Capsules outside any
batch have their ids checked. For an export, also check each file's hash and row
count and the chain of commitments, and derive every figure and page again.
For a backup, read every file of every state.`,
		Example: `  almanac verify archive --key archive/did.json
  almanac verify capsule.json
  almanac verify hf://datasets/my-org/almanac`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, sources []string) error {
			o, err := flags.options(sources)
			if err != nil {
				return err
			}
			verified, err := a.jobs().Verify(command.Context(), o)
			if err != nil {
				return err
			}
			return faultsIf(len(verified.Faults) > 0, report(a, verified, describeVerified))
		},
	}
	flags.addKey(command)
	flags.addTimeout(command)
	return command
}

func describeVerified(p *page, v jobs.Verified) {
	for _, e := range v.Exports {
		p.field("Checked", "%s, %s, and %s derived again", text.Count(e.Files, "file"), text.Count(e.Runs, "commitment"), text.Count(e.Scores, "score"))
		if e.Figures > 0 {
			p.field("Derived again", "%s", describeDerived(e.Derived))
		}
		for _, unchecked := range e.Unchecked {
			p.field("Unchecked", "%s", unchecked)
		}
	}
	for _, b := range v.Backups {
		p.field("Checked", "%s of %s", text.Count(b.Files, "file"), text.Count(b.States, "state"))
	}
	if v.Batches+v.Indexes > 0 {
		p.field("Verified", "%s in %s, and %s", text.Count(v.Capsules, "capsule"), text.Count(v.Batches, "batch", "batches"), text.Count(v.Indexes, "index", "indexes"))
	}
	if v.LooseCapsules > 0 {
		p.field("Ids only", "%s outside any signed batch: each id recomputes", text.Count(v.LooseCapsules, "capsule"))
	}
	if v.Missing > 0 {
		p.field("Missing", "%s, listed but without capsules here", text.Count(v.Missing, "batch", "batches"))
	}
	if len(v.UnvouchedKeys) > 0 {
		p.field("Not vouched", "%s came with the files that it signs; pass --key to say whom you trust", strings.Join(v.UnvouchedKeys, ", "))
	}
	for _, fault := range v.Faults {
		p.field("Fault", "%s", fault)
	}
	if len(v.Faults) == 0 {
		p.linef("No faults.")
	}
}
