// Command bench times every command and public view on inputs of several shapes, beside what a
// user would do instead, and says which speed targets are met. Run it from the repository:
//
//	go run ./bench -main -shapes rain -models predict_with_models.py -python PYTHON
//	go run ./bench -quick -growth -shapes hourly
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"time"
)

// options are the command's flags.
type options struct {
	shapes                         string
	seed                           uint64
	scale                          float64
	repeat                         int
	isMainOnly, isQuick, hasGrowth bool

	program, keep            string
	python, baseline, models string

	// child is set when the benchmark starts itself.
	child string
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.shapes, "shapes", strings.Join(shapeNames(), ","), "the `names` of the inputs to time")
	flag.Uint64Var(&o.seed, "seed", uint64(time.Now().Unix()%100_000), "the generators' seed")
	flag.Float64Var(&o.scale, "scale", 1, "multiply each input's size by this `factor`; targets are judged only at 1")
	flag.IntVar(&o.repeat, "repeat", 1, "do the main job so many `times`, and give the medians")
	flag.BoolVar(&o.isMainOnly, "main", false, "time only the main job: from input to scoreboard and export, beside the scripts")
	flag.BoolVar(&o.isQuick, "quick", false, "leave out the commands that derive, check or send all history again")
	flag.BoolVar(&o.hasGrowth, "growth", false, "also time a tenth of each size, and print how time and memory grow")
	flag.StringVar(&o.program, "program", "", "the almanac `binary` to time (default: build ./cmd/almanac)")
	flag.StringVar(&o.keep, "keep", "", "work in a new folder inside this `folder`, and leave inputs, warehouses and exports there")
	flag.StringVar(&o.python, "python", os.Getenv("ALMANAC_TEST_PYTHON"), "a `Python` that has duckdb, pandas and scikit-learn; without one, no script is timed")
	flag.StringVar(&o.baseline, "baseline", "", "a Python `script`, run as SCRIPT ARCHIVE NEW.duckdb, to compare ingest with")
	flag.StringVar(&o.models, "models", "", "a Python `script`, run as SCRIPT IN.csv.gz OUT.csv.gz logistic, to compare observe with")
	flag.StringVar(&o.child, "child", "", "used by the benchmark itself, to write an input or serve a Hub")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) run(ctx context.Context) error {
	if flag.NArg() > 0 || !(o.scale > 0) || o.repeat < 1 {
		return errors.New("wanted no arguments, a -scale above 0 and a -repeat of 1 or more")
	}
	chosen, err := shapesNamed(strings.Split(o.shapes, ","))
	if err != nil {
		return err
	}
	switch o.child {
	case hubChild:
		serveHub()
		return nil
	case inputChild:
		later := laterDays
		if o.isMainOnly {
			later = 0
		}
		description, err := chosen[0].write(ctx, o.seed, o.scale, later)
		fmt.Print(description)
		return err
	}
	work, err := os.MkdirTemp(o.keep, "almanac-bench-")
	if err != nil {
		return err
	}
	if o.keep == "" {
		defer os.RemoveAll(work)
	} else {
		defer fmt.Println("The files are in", work)
	}
	if err := o.findPrograms(ctx, work); err != nil {
		return err
	}
	return o.timeShapes(ctx, chosen, work)
}

// findPrograms builds almanac if need be, and makes paths absolute, since each trial has a folder of its own.
func (o *options) findPrograms(ctx context.Context, work string) (err error) {
	if o.python == "" && o.baseline+o.models != "" {
		return errors.New("-baseline and -models need -python")
	}
	if o.program == "" {
		o.program = filepath.Join(work, "almanac")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", o.program, "./cmd/almanac").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	if o.python != "" {
		if o.python, err = exec.LookPath(o.python); err != nil {
			return err
		}
	}
	for _, path := range []*string{&o.program, &o.python, &o.baseline, &o.models} {
		if *path == "" {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	return nil
}

// timeShapes goes on after a shape that fails, so that a long run keeps its other figures.
func (o options) timeShapes(ctx context.Context, chosen []shape, work string) (failures error) {
	var results []result
	for _, s := range chosen {
		r, err := o.timeShape(ctx, s, work)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
			continue
		}
		results = append(results, r)
	}
	if table := targetsTable(results, o.scale == 1); len(table.Rows) > 0 {
		fmt.Print(table.Render(0))
	}
	return failures
}

func (o options) timeShape(ctx context.Context, s shape, work string) (r result, err error) {
	r.shape, o.isMainOnly = s.name, o.isMainOnly || s.isMainOnly
	if r.whole, err = o.try(ctx, s, o.scale, filepath.Join(work, s.name)); err != nil {
		return r, err
	}
	if o.hasGrowth || s.isAboutGrowth && !o.isMainOnly {
		if r.tenth, err = o.try(ctx, s, o.scale/10, filepath.Join(work, s.name+"-tenth")); err != nil {
			return r, err
		}
		fmt.Printf("%s, from a tenth of the size to the whole:\n\n%s\n", s.name, growthTable(r.tenth, r.whole).Render(0))
	}
	return r, nil
}
