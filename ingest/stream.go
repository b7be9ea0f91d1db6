package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"almanac/internal/progress"
	"almanac/internal/wire"
)

const (
	// A block is small enough to stay in a core's cache from gunzip to the engine.
	blockBytes    = 1 << 20
	blockCapsules = 2048
	// maxFaults is the most that is listed for one file.
	maxFaults = 100
)

// batchCheck is the verification of one copy. Threads take blocks of its
// capsules in turn and check them apart, so one huge batch uses every core too.
type batchCheck struct {
	*batchCopy
	batchKey int32
	firstKey int64

	reading sync.Mutex
	reader  *capsuleReader
	taken   int
	isRead  atomic.Bool

	results sync.Mutex
	// inFlight counts the blocks that are taken and not yet checked.
	inFlight int
	ids      []wire.Hash
	states   map[string]int
	faults   []*wire.Fault
}

// stream verifies a group of batches on as many threads as call next.
type stream struct {
	ctx     context.Context
	checks  []*batchCheck
	bar     progress.Bar
	started atomic.Int64
	// hasFaults is set at the first, after which the rows are of no use.
	hasFaults atomic.Bool
	// detach is set while the engine has the stream as a table.
	detach func()
}

// worker is one thread's buffers.
type worker struct {
	current *batchCheck
	parser  wire.Parser
	text    []byte
	ends    []int
	lines   []int
}

// emitter takes the capsule in one row of a block, with its batch and key.
type emitter func(row int, batch *batchCheck, key int64, capsule *wire.Capsule) error

// next checks one block and gives the number of rows emitted. done is set when none are left.
func (s *stream) next(w *worker, emit emitter) (rows int, done bool, err error) {
	if w.current == nil || w.current.isRead.Load() {
		if w.current = s.unread(); w.current == nil {
			return 0, true, nil
		}
	}
	b := w.current
	first, faults := b.take(w)
	ids, states := make([]wire.Hash, 0, len(w.ends)), map[string]*int{}
	start := 0
	for i, end := range w.ends {
		capsule, err := w.parser.Verify(w.text[start:end])
		start = end
		if err == nil {
			err = b.record.Admit(&capsule)
		}
		if err != nil {
			faults = append(faults, wire.At(b.file.Name, w.lines[i], err))
			continue
		}
		ids = append(ids, capsule.ID)
		if states[capsule.State] == nil {
			states[strings.Clone(capsule.State)] = new(int)
		}
		*states[capsule.State]++
		if emit != nil && !s.hasFaults.Load() {
			if err := emit(rows, b, b.firstKey+int64(first+i), &capsule); err != nil {
				return 0, false, err
			}
			rows++
		}
	}
	if !b.add(ids, states, faults) {
		s.hasFaults.Store(true)
	}
	s.bar.Add(int64(len(w.ends)))
	return rows, false, s.ctx.Err()
}

// unread gives a batch that no thread has started, or else one that needs help.
func (s *stream) unread() *batchCheck {
	if i := s.started.Add(1) - 1; i < int64(len(s.checks)) {
		return s.checks[i]
	}
	if i := slices.IndexFunc(s.checks, func(b *batchCheck) bool { return !b.isRead.Load() }); i >= 0 {
		return s.checks[i]
	}
	return nil
}

// take fills the worker's block, and gives the place of its first capsule in the file.
func (b *batchCheck) take(w *worker) (first int, faults []*wire.Fault) {
	b.reading.Lock()
	defer b.reading.Unlock()
	b.results.Lock()
	b.inFlight++
	hopeless := len(b.faults) >= maxFaults
	b.results.Unlock()

	w.text, w.ends, w.lines = w.text[:0], w.ends[:0], w.lines[:0]
	if b.isRead.Load() {
		return 0, nil
	}
	var err error
	if b.reader == nil {
		b.reader, err = openCapsules(b.file.Path, b.record.File.InflationLimit())
	}
	line := 0
	for err == nil && len(w.text) < blockBytes && len(w.ends) < blockCapsules {
		var capsule []byte
		if capsule, line, err = b.reader.next(); err == nil {
			w.text = append(w.text, capsule...)
			w.ends, w.lines = append(w.ends, len(w.text)), append(w.lines, line)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		faults = append(faults, wire.At(b.file.Name, line, err))
	}
	if err != nil || hopeless {
		b.isRead.Store(true)
		b.release()
	}
	b.taken += len(w.ends)
	return b.taken - len(w.ends), faults
}

func (b *batchCheck) release() {
	if b.reader != nil {
		b.reader.close()
		b.reader = nil
	}
}

// add takes a block's results, checks the whole after the last, and reports whether all is well.
func (b *batchCheck) add(ids []wire.Hash, states map[string]*int, faults []*wire.Fault) bool {
	b.results.Lock()
	defer b.results.Unlock()
	b.ids, b.faults = append(b.ids, ids...), append(b.faults, faults...)
	for state, n := range states {
		b.states[state] += *n
	}
	if b.inFlight--; b.inFlight == 0 && b.isRead.Load() {
		slices.SortFunc(b.faults, func(x, y *wire.Fault) int { return cmp.Compare(x.Line, y.Line) })
		if len(b.faults) == 0 {
			if err := b.record.CheckContents(b.ids, b.states); err != nil {
				b.faults = append(b.faults, wire.At(b.file.Name, 0, err))
			}
		}
	}
	return len(b.faults) == 0
}

// drain verifies the whole group and keeps no rows.
func (s *stream) drain(threads int) error {
	var workers errgroup.Group
	for range threads {
		workers.Go(func() (err error) {
			var w worker
			for done := false; !done && err == nil; {
				_, done, err = s.next(&w, nil)
			}
			return err
		})
	}
	return workers.Wait()
}

// close ends the stream, which may have been interrupted.
func (s *stream) close() {
	if s.detach != nil {
		s.detach()
	}
	for _, b := range s.checks {
		b.release()
	}
}
