package main

import (
	"errors"

	"github.com/spf13/cobra"

	"almanac/ingest"
	"almanac/internal/text"
)

// sourceFlags are the flags of every command that reads sources.
type sourceFlags struct {
	keys         []string
	showSubjects bool
	timeout      ageFlag
}

func (f *sourceFlags) addKey(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.keys, "key", nil, "trust a key from a DID document, as `FILE[#FRAGMENT]`")
}

func (f *sourceFlags) addTimeout(command *cobra.Command) {
	f.timeout.Duration = ingest.DefaultSourceTimeout
	command.Flags().Var(&f.timeout, "source-timeout", "the `time` after which to give up on a remote source")
}

func (f *sourceFlags) add(command *cobra.Command) {
	f.addKey(command)
	f.addTimeout(command)
	command.Flags().BoolVar(&f.showSubjects, "show-subjects", false, "let exports show the subjects of these sources, for good")
}

func (f *sourceFlags) options(sources []string) (ingest.Options, error) {
	o := ingest.Options{Sources: sources, ShowSubjects: f.showSubjects, SourceTimeout: f.timeout.Duration}
	for _, argument := range f.keys {
		keys, err := ingest.ReadKeys(argument)
		if err != nil {
			return o, err
		}
		o.Keys = append(o.Keys, keys...)
	}
	return o, nil
}

func ingestCommand(a *app) *cobra.Command {
	var flags sourceFlags
	command := &cobra.Command{
		Use:   "ingest SOURCE...",
		Short: "Verify and store signed batches and indexes",
		Long: `Verify and store signed batches and indexes. Repeating it changes nothing.

A source is a folder of any layout, a file, a .zip or .tar.gz, a site's https://
address, or hf://datasets/OWNER/NAME[@REV][/PATH]. A damaged batch is refused
whole, the others load, and a good copy is accepted later.`,
		Example: `  almanac ingest hf://datasets/csoai/measurement-capsules
  almanac ingest archive --key archive/did.json --show-subjects`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, sources []string) error {
			o, err := flags.options(sources)
			if err != nil {
				return err
			}
			loaded, err := a.jobs().Ingest(command.Context(), o)
			if err != nil && !loaded.HasChanged() {
				return err
			}
			return faultsIf(loaded.HasNewRefusals(), errors.Join(err, report(a, loaded, describeIngest)))
		},
	}
	flags.add(command)
	return command
}

func describeIngest(p *page, r ingest.Report) {
	p.field("Ingested", "%s in %s, and %s", text.Count(r.Capsules, "capsule"), text.Count(r.Batches, "new batch", "new batches"), text.Count(r.Indexes, "new index", "new indexes"))
	if r.Held > 0 {
		p.field("Already held", "%s", text.Count(r.Held, "batch", "batches"))
	}
	if r.Shown > 0 {
		p.field("Now shown", "%s", text.Count(r.Shown, "batch", "batches"))
	}
	if r.Missing > 0 {
		p.field("Missing", "%s that no source has had", text.Count(r.Missing, "batch", "batches"))
	}
	for _, refusal := range r.Refusals {
		label := "Refused"
		if refusal.IsKeptIndex {
			label = "Inconsistent"
		} else if !refusal.IsNew {
			label = "Still refused"
		}
		p.field(label, "%s%s", refusal.Error(), keptNote(refusal))
	}
}

func keptNote(refusal ingest.Refusal) string {
	if refusal.IsKept {
		return " (kept, and tried again with each new key or release)"
	}
	return ""
}
