package publish

import (
	"context"
	"slices"
	"strings"
)

// bulk lists the files that grow with a day's capsules, as .gitattributes writes them.
// The Hub alone would keep JSON of up to 10 MB in Git, where it travels inside the commit.
var bulk = []string{"*.parquet", "*.gz", "api/days/**"}

func isBulk(path string) bool {
	return slices.ContainsFunc(bulk, func(pattern string) bool {
		before, after, _ := strings.Cut(strings.ReplaceAll(pattern, "**", "*"), "*")
		return strings.HasPrefix(path, before) && strings.HasSuffix(path, after)
	})
}

// attributes adds the rules for bulk files to the dataset's own, if it lacks any. A clone needs them to fetch those files.
func (p *publication) attributes(ctx context.Context) ([]change, error) {
	const path = ".gitattributes"
	if p.isUnderWay {
		return nil, nil
	}
	published, err := p.readText(ctx, path)
	if err != nil {
		return nil, err
	}
	rules := published
	for _, pattern := range bulk {
		if !strings.Contains("\n"+rules, "\n"+pattern+" filter=lfs") {
			rules = strings.TrimPrefix(strings.TrimSuffix(rules, "\n")+"\n", "\n") + pattern + " filter=lfs diff=lfs merge=lfs -text\n"
		}
	}
	if rules == published {
		return nil, nil
	}
	c, err := p.spool(path, []byte(rules))
	return []change{c}, err
}

// readText gives a published file, or nothing if there is none.
func (p *publication) readText(ctx context.Context, path string) (string, error) {
	entry, isThere := p.listing[path]
	if !isThere {
		return "", nil
	}
	content, err := p.client.ReadFile(ctx, p.Repo, p.head, path, entry.Size)
	return string(content), err
}
