package days

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// Notice goes on the site, the card and every JSON file.
func Notice(m *manifest.Manifest) string {
	const caution = "A prediction is not a measurement or a judgement of any subject."
	if m.IsObserved {
		return "Predictions and scores by Almanac, from observations that the owner of this data gave it. " + caution
	}
	return "An independent implementation of the SovSpace method published at proofof.ai: its figures will not equal proofof.ai's. " + caution
}

// kindFile is api/days/DATE/KIND.json while it is written, one row a line.
type kindFile struct {
	manifest.File
	file *os.File
	out  *bufio.Writer
	// inScores is set once the predictions are closed; isEmpty, while the open list has no row.
	inScores, isEmpty bool
}

// writeDayJSON has the engine write every row in turn, and deals them out by kind.
func (w *Writer) writeDayJSON(ctx context.Context, db *schema.DB, d day) error {
	kinds, err := schema.Rows[string](ctx, db, "SELECT kind FROM day_reactions UNION SELECT kind FROM day_outcomes WHERE status = 'scored' ORDER BY kind")
	if err != nil || len(kinds) == 0 {
		return err
	}
	if err := db.Exec(ctx, "SET VARIABLE kinds = ?::VARCHAR[]", kinds); err != nil {
		return err
	}
	outputs := make([]*kindFile, len(kinds))
	for i, kind := range kinds {
		if outputs[i], err = w.openKindFile(d, kind); err != nil {
			return err
		}
		defer outputs[i].file.Close()
	}
	if err := db.StreamLines(ctx, sql.Query("days/json"), func(line []byte) error { return dealRow(line, outputs) }); err != nil {
		return fmt.Errorf("JSON of %s: %w", d.Date, err)
	}
	for _, k := range outputs {
		k.beginScores()
		_, _ = k.out.WriteString("\n]}\n") // Flush reports any failed write
		if err := errors.Join(k.out.Flush(), k.file.Close()); err != nil {
			return err
		}
		if err := w.Add(k.File); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) openKindFile(d day, kind string) (*kindFile, error) {
	k := &kindFile{File: manifest.File{Path: "api/days/" + d.Date + "/" + folder.FileName(kind) + ".json", Inputs: d.Inputs}, isEmpty: true}
	head, err := json.Marshal(struct {
		Day         string `json:"day"`
		Kind        string `json:"kind"`
		IsSynthetic bool   `json:"is_synthetic"`
		Notice      string `json:"notice"`
	}{d.Date, kind, w.Manifest.IsSynthetic, Notice(w.Manifest)})
	if err != nil {
		return nil, err
	}
	if k.file, err = os.Create(w.StagingPath(k.Path)); err != nil {
		return nil, err
	}
	k.out = bufio.NewWriterSize(k.file, 64<<10)
	_, err = fmt.Fprintf(k.out, "%s,\n\"predictions\":[", bytes.TrimSuffix(head, []byte("}")))
	return k, err
}

func dealRow(line []byte, outputs []*kindFile) error {
	start := bytes.IndexByte(line, '{')
	place, err := strconv.Atoi(string(line[1:start]))
	if err != nil {
		return err
	}
	k := outputs[place-1]
	if line[0] == 's' {
		k.beginScores()
	}
	k.addRow(line[start:])
	return nil
}

func (k *kindFile) beginScores() {
	if !k.inScores {
		k.inScores, k.isEmpty = true, true
		_, _ = k.out.WriteString("\n],\n\"scores\":[")
	}
}

func (k *kindFile) addRow(row []byte) {
	if !k.isEmpty {
		_ = k.out.WriteByte(',')
	}
	k.isEmpty = false
	k.Rows++
	_ = k.out.WriteByte('\n')
	_, _ = k.out.Write(row)
}
