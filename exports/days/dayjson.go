package days

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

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
	// file and out are nil while it is closed.
	file *os.File
	out  *bufio.Writer
	// inScores is set once the predictions are over; isEmpty, while the open list has no row.
	inScores, isEmpty bool
}

// jsonFiles deals rows to the files of their day and kind. A stretch can have thousands, so only one day's are open.
type jsonFiles struct {
	*Writer
	stretch stretch
	byDay   map[int32]map[string]*kindFile
	day     int32
}

func (w *Writer) writeJSON(ctx context.Context, db *schema.DB, s stretch) error {
	j := &jsonFiles{Writer: w, stretch: s, byDay: map[int32]map[string]*kindFile{}}
	if err := errors.Join(db.EachChunk(ctx, sql.Query("days/json"), j.deal), j.closeDay()); err != nil {
		return fmt.Errorf("JSON of %s: %w", s, err)
	}
	for _, byKind := range j.byDay {
		for _, k := range byKind {
			if err := j.open(k, os.O_APPEND); err != nil {
				return err
			}
			k.beginScores()
			_, _ = k.out.WriteString("\n]}\n") // close reports any failed write
			if err := k.close(); err != nil {
				return err
			}
			if err := w.Add(k.File); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *jsonFiles) deal(chunk schema.Chunk) (err error) {
	days, kinds, areScores, lines := &chunk.Columns[0], &chunk.Columns[1], &chunk.Columns[2], &chunk.Columns[3]
	for row := range chunk.Rows {
		if day := schema.Number[int32](days, row); day != j.day {
			if err := j.closeDay(); err != nil {
				return err
			}
			j.day = day
		}
		k := j.byDay[j.day][string(kinds.Text(row))]
		if k == nil {
			k, err = j.create(string(kinds.Text(row)))
		} else if k.file == nil {
			err = j.open(k, os.O_APPEND)
		}
		if err != nil {
			return err
		}
		if schema.Number[bool](areScores, row) {
			k.beginScores()
		}
		k.addRow(lines.Text(row))
	}
	return nil
}

func (j *jsonFiles) create(kind string) (*kindFile, error) {
	d, err := j.stretch.find(j.day)
	if err != nil {
		return nil, err
	}
	head, err := json.Marshal(struct {
		Day         string `json:"day"`
		Kind        string `json:"kind"`
		IsSynthetic bool   `json:"is_synthetic"`
		Notice      string `json:"notice"`
	}{d.Date, kind, j.Manifest.IsSynthetic, Notice(j.Manifest)})
	if err != nil {
		return nil, err
	}
	k := &kindFile{File: manifest.File{Path: "api/days/" + d.Date + "/" + folder.FileName(kind) + ".json", Inputs: d.Inputs}, isEmpty: true}
	if err := j.open(k, os.O_CREATE|os.O_TRUNC); err != nil {
		return nil, err
	}
	if j.byDay[j.day] == nil {
		j.byDay[j.day] = map[string]*kindFile{}
	}
	j.byDay[j.day][kind] = k
	_, err = fmt.Fprintf(k.out, "%s,\n\"predictions\":[", bytes.TrimSuffix(head, []byte("}")))
	return k, err
}

func (j *jsonFiles) open(k *kindFile, flags int) (err error) {
	k.file, err = os.OpenFile(j.StagingPath(k.Path), os.O_WRONLY|flags, 0o666)
	k.out = bufio.NewWriterSize(k.file, 64<<10)
	return err
}

func (j *jsonFiles) closeDay() (err error) {
	for _, k := range j.byDay[j.day] {
		err = errors.Join(err, k.close())
	}
	return err
}

func (k *kindFile) close() error {
	if k.file == nil {
		return nil
	}
	defer func() { k.file, k.out = nil, nil }()
	return errors.Join(k.out.Flush(), k.file.Close())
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
