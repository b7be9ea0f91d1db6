package derive

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// stepsAtOnce fills the gaps that one query leaves between its phases, without holding many steps' memory.
const stepsAtOnce = 3

// Make makes those of the tables, and of the tables that they read, that are not made yet. Steps run side by side where they can.
func (e *Engine) Make(ctx context.Context, tables ...string) error {
	return e.perform(ctx, e.tasksFor(tables))
}

// MakeOnly is Make, but drops each table that was not asked for once its readers are made.
func (e *Engine) MakeOnly(ctx context.Context, tables ...string) error {
	tasks := e.tasksFor(tables)
	for _, t := range tasks {
		t.isDropped = !slices.Contains(tables, t.table)
	}
	return e.perform(ctx, tasks)
}

// task is the making of one table.
type task struct {
	table  string
	inputs []*task
	done   chan struct{}
	// readers counts the tasks that have yet to read it.
	readers   atomic.Int32
	isDropped bool
}

// tasksFor lists what is missing for the tables, each after its inputs.
func (e *Engine) tasksFor(tables []string) (tasks []*task) {
	planned := map[string]*task{}
	var plan func(table string) *task
	plan = func(table string) *task {
		step, isStep := e.steps[table]
		if t, isEntered := planned[table]; isEntered || !isStep || slices.Contains(e.made, table) {
			return t
		}
		planned[table] = nil // a step may name its own table in a WITH
		t := &task{table: table, done: make(chan struct{})}
		for _, name := range step.Reads {
			if input := plan(name); input != nil {
				t.inputs = append(t.inputs, input)
				input.readers.Add(1)
			}
		}
		planned[table], tasks = t, append(tasks, t)
		return t
	}
	for _, table := range tables {
		plan(table)
	}
	return tasks
}

func (e *Engine) perform(ctx context.Context, tasks []*task) error {
	workers, ctx := errgroup.WithContext(ctx)
	for _, t := range tasks {
		if !t.isDropped {
			e.made = append(e.made, t.table)
		}
		workers.Go(func() error {
			if err := e.performOne(ctx, t); err != nil {
				return fmt.Errorf("%s: %w", t.table, err)
			}
			return nil
		})
	}
	return workers.Wait()
}

func (e *Engine) performOne(ctx context.Context, t *task) error {
	for _, input := range t.inputs {
		select {
		case <-input.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	db := <-e.idle
	defer func() { e.idle <- db }()
	if err := e.steps[t.table].Make(ctx, db); err != nil {
		return err
	}
	close(t.done)
	for _, input := range t.inputs {
		if input.readers.Add(-1) == 0 && input.isDropped {
			if err := db.Exec(ctx, "DROP TABLE "+input.table); err != nil {
				return err
			}
		}
	}
	return nil
}
