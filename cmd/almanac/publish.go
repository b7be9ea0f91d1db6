package main

import (
	"github.com/spf13/cobra"

	"almanac/exports/publish"
	"almanac/internal/hub"
	"almanac/internal/text"
)

type publishFlags struct {
	visibility *choice
	dryRun     bool
}

func addPublishFlags(command *cobra.Command) *publishFlags {
	f := &publishFlags{visibility: choiceFlag(command, "visibility", "", "who may see the dataset; a new one is private by default", string(hub.Private), string(hub.Public))}
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "list what would be sent, and send nothing")
	return f
}

func (f *publishFlags) options(name string) (*publish.Options, error) {
	repo, err := hub.ParseRepo(name)
	if err != nil {
		return nil, usageError{err}
	}
	return &publish.Options{Repo: repo, Visibility: hub.Visibility(f.visibility.value), DryRun: f.dryRun}, nil
}

func publishCommand(a *app) *cobra.Command {
	var dir string
	var supersede bool
	command := &cobra.Command{
		Use:   "publish OWNER/NAME",
		Short: "Send the export to a Hugging Face dataset",
		Long: `Send the files that the export's manifest lists and the dataset lacks. If nothing
changed, there is no commit. A new dataset is private unless --visibility public,
and a public one needs that flag until it holds this history.
The token comes from HF_TOKEN, or from the file that ` + "`hf auth login`" + ` writes.`,
		Example: `  almanac publish my-org/almanac --dry-run
  almanac publish my-org/almanac --visibility public`,
		Args: cobra.ExactArgs(1),
	}
	addOutFlag(command, &dir)
	flags := addPublishFlags(command)
	command.Flags().BoolVar(&supersede, "supersede", false, supersedeUsage)
	command.RunE = func(command *cobra.Command, args []string) error {
		o, err := flags.options(args[0])
		if err != nil {
			return err
		}
		o.Dir = dir
		published, err := a.jobs().Publish(command.Context(), *o, supersede, false)
		if err != nil {
			return err
		}
		return report(a, published, describePublish)
	}
	return command
}

func describePublish(p *page, r publish.Report) {
	switch {
	case len(r.Files)+len(r.Deleted) == 0:
		p.field("Published", "nothing: %s is up to date", r.URL)
	case r.DryRun:
		p.field("Would publish", "%s, %s, to %s", text.Count(len(r.Files), "file"), text.Bytes(r.Bytes), r.URL)
		for _, path := range r.Files {
			p.linef("  send    %s", path)
		}
		for _, path := range r.Deleted {
			p.linef("  delete  %s", path)
		}
	default:
		p.field("Published", "%s, %s, in %s to %s", text.Count(len(r.Files), "file"), text.Bytes(r.Bytes), text.Count(r.Commits, "commit"), r.URL)
	}
}
