package publish

import (
	"context"
	"slices"
	"strings"

	"almanac/internal/manifest"
)

// mixedNotice ends a card's metadata, and warns under it.
const mixedNotice = "\n---\n\n**This history is being replaced.** Until that is done, the tables hold rows of two histories.\n"

// interim gives the card and the manifest for a commit that is not the last, if it needs them. The manifest
// keeps the published runs and lists their files as they will be, so an interrupted publication still restores.
func (p *publication) interim(ctx context.Context, changes []change) (along []change, err error) {
	if along, err = p.interimCard(ctx); err != nil {
		return nil, err
	}
	isTouched := false
	for _, c := range slices.Concat(changes, along) {
		i := slices.IndexFunc(p.remote.Files, func(f manifest.File) bool { return f.Path == c.Path })
		switch {
		case i < 0:
			continue
		case c.isDeletion:
			p.remote.Files = slices.Delete(p.remote.Files, i, i+1)
		default:
			p.remote.Files[i] = c.File
		}
		isTouched = true
	}
	if !isTouched {
		return along, nil
	}
	p.remote.MadeBy = "" // until the last commit, the pages are not those that any release makes of these files
	self, err := p.spoolManifest(p.remote)
	return append(along, self), err
}

// interimCard pins the columns of the tables that are gaining some, and tells readers if histories will be mixed.
func (p *publication) interimCard(ctx context.Context) ([]change, error) {
	if p.isUnderWay || len(p.pending.pinned) == 0 && p.isSameHistory() {
		return nil, nil
	}
	published, err := p.readText(ctx, manifest.CardPath)
	if err != nil {
		return nil, err
	}
	card := pinColumns(published, p.pending.pinned)
	if !p.isSameHistory() && !strings.Contains(card, mixedNotice) {
		card = strings.Replace(card, "\n---\n", mixedNotice, 1)
	}
	if card == published {
		return nil, nil
	}
	c, err := p.spool(manifest.CardPath, []byte(card))
	return []change{c}, err
}
