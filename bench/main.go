// Command bench times every command and public view on synthetic archives, and
// prints the times beside what a user would do instead. Run it from the repository:
//
//	go run ./bench -shapes backlog -baseline verify_and_load.py -python PYTHON
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"almanac/internal/synth"
)

// shape is one kind of archive. A day is 13,000 capsules of about 2 KB.
type shape struct {
	name string
	synth.Archive
	// everything also times the commands and views beyond the daily job's.
	everything bool
}

var shapes = []shape{
	{"backlog", synth.Archive{Days: 16, PerDay: 12_500}, false},
	{"day", synth.Archive{Days: 1, PerDay: 13_000}, true},
	{"month", synth.Archive{Days: 36, PerDay: 13_000}, true},
	{"year", synth.Archive{Days: 365, PerDay: 13_000}, true},
	{"small-batches", synth.Archive{Days: 16, PerDay: 12_500, BatchSize: 50}, false},
	{"huge-batch", synth.Archive{Days: 1, PerDay: 1_000_000, OneKind: true}, false},
	{"8kb", synth.Archive{Days: 8, PerDay: 13_000, Padding: 6000}, false},
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == generateFlag {
		if err := generateHere(context.Background(), os.Args[2]); err != nil {
			log.Fatal(err)
		}
		return
	}
	if len(os.Args) == 2 && os.Args[1] == hubFlag {
		serveHub()
		return
	}
	var b bench
	names := flag.String("shapes", "backlog,day,month,year,small-batches,huge-batch,8kb", "the archives to generate")
	seed := flag.Uint64("seed", uint64(time.Now().Unix()%100_000), "the generator's seed")
	flag.StringVar(&b.baseline, "baseline", "", "a Python script, run as SCRIPT ARCHIVE NEW.duckdb, to compare ingest with")
	flag.StringVar(&b.python, "python", os.Getenv("ALMANAC_TEST_PYTHON"), "a Python that has duckdb")
	flag.BoolVar(&b.quick, "quick", false, "leave out the commands that derive or send all history again")
	flag.Parse()
	if err := b.runAll(context.Background(), strings.Split(*names, ","), *seed); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) runAll(ctx context.Context, names []string, seed uint64) error {
	work, err := os.MkdirTemp("", "almanac-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	b.program = filepath.Join(work, "almanac")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", b.program, "./cmd/almanac").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if b.baseline != "" {
		if b.baseline, err = filepath.Abs(b.baseline); err != nil {
			return err
		}
	}
	dailies := map[string]time.Duration{}
	for _, name := range names {
		i := slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("there is no shape %q", name)
		}
		s := shapes[i]
		s.Seed, s.Start = seed, time.Date(2025, 10, 1, 0, 0, 0, 0, time.UTC)
		b.dir = filepath.Join(work, name)
		if dailies[name], err = b.run(ctx, s); err != nil {
			return err
		}
		if err := os.RemoveAll(b.dir); err != nil {
			return err
		}
	}
	if dailies["year"] > 0 && dailies["month"] > 0 {
		fmt.Printf("One more day takes %.2f times as long after a year as after 36 days.\n", dailies["year"].Seconds()/dailies["month"].Seconds())
	}
	return nil
}
