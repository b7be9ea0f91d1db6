package publish

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// holdForReaders finds the files that must wait for the last commit because their table's columns change.
//
// Both a DuckDB glob and `datasets` take a table's columns from its first file.
// DuckDB passes over further columns in later files, and so does `datasets` once
// the card names the ones to read. So a table that only gains columns is pinned
// to its published ones, and just its first file waits. After any other change no
// mixture can be read, and the whole table waits.
func (p *publication) holdForReaders(ctx context.Context, changes []change) (held map[string]bool, pinned map[string][]string, err error) {
	held, pinned = map[string]bool{}, map[string][]string{}
	for table, first := range p.firstPublishedFiles() {
		if !slices.ContainsFunc(changes, func(c change) bool { return c.Path == first }) {
			continue
		}
		held[first] = true
		ours := p.local.Under("data/" + table + "/")
		if len(ours) == 0 {
			continue
		}
		before, err := p.publishedColumns(ctx, first)
		if err != nil {
			return nil, nil, err
		}
		after, err := readColumns(filepath.Join(p.Dir, ours[0].Path))
		if err != nil {
			return nil, nil, err
		}
		isLost := func(c column) bool { return !slices.Contains(after, c) }
		switch {
		case slices.Equal(before, after):
		case ours[0].Path >= first && !slices.ContainsFunc(before, isLost):
			for _, c := range before {
				pinned[table] = append(pinned[table], c.name)
			}
		default:
			for _, c := range changes {
				held[c.Path] = held[c.Path] || tableOf(c.Path) == table
			}
		}
	}
	return held, pinned, nil
}

// tableOf names the table that a file belongs to, if any.
func tableOf(path string) string {
	if parts := strings.Split(path, "/"); parts[0] == "data" && len(parts) > 2 {
		return parts[1]
	}
	return ""
}

// firstPublishedFiles gives the path of each table's earliest day.
func (p *publication) firstPublishedFiles() map[string]string {
	first := map[string]string{}
	for _, file := range slices.Backward(p.remote.Under("data/")) {
		if _, isThere := p.listing[file.Path]; isThere {
			first[tableOf(file.Path)] = file.Path
		}
	}
	return first
}

type column struct{ name, typeName string }

// publishedColumns gives none for a file that is damaged, since nobody can read its table as it is.
func (p *publication) publishedColumns(ctx context.Context, path string) ([]column, error) {
	copied := filepath.Join(p.scratch, path)
	if err := p.client.Download(ctx, p.Repo, p.head, p.listing[path], copied, nil); err != nil {
		return nil, err
	}
	columns, _ := readColumns(copied)
	return columns, nil
}

func readColumns(path string) ([]column, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(source, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return columnsOf(file.Schema()), nil
}

// columnsOf leaves out whether a column may be null, which the engine decides anew for each file.
func columnsOf(node parquet.Node) (columns []column) {
	for _, field := range node.Fields() {
		columns = append(columns, column{field.Name(), fmt.Sprint(field.Type(), columnsOf(field))})
	}
	return columns
}

// pinColumns has `datasets` read only the given columns of each table in a card.
func pinColumns(card string, pinned map[string][]string) string {
	for table, columns := range pinned {
		config := "\n- config_name: " + table + "\n"
		if !strings.Contains(card, config+"  columns: ") {
			card = strings.Replace(card, config, config+`  columns: ["`+strings.Join(columns, `", "`)+"\"]\n", 1)
		}
	}
	return card
}
