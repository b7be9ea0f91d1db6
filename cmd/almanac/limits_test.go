package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema/schematest"
)

// capped runs almanac on two threads. It fails past 1 GiB of memory or a minute of processor time.
func (d *desk) capped(args ...string) (status int, said string) {
	command := d.command("bash", append([]string{"-c", `ulimit -t 60 && exec almanac --threads 2 "$@"`, "-"}, args...)...)
	command.Env = append(command.Env, "TEST_MEMORY_CAP=1")
	output, _ := command.CombinedOutput()
	return command.ProcessState.ExitCode(), string(output)
}

// capMemory ends this process once it has held 1 GiB. The system's own limits count
// address space, of which the engine's allocator reserves far more than it uses.
func capMemory() {
	for range time.Tick(5 * time.Millisecond) {
		status, _ := os.ReadFile("/proc/self/status") // only Linux has it
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes int
		if _, err := fmt.Sscan(peak, &kibibytes); err == nil && kibibytes > 1<<20 {
			panic(fmt.Sprint("found a peak of ", kibibytes>>10, " MiB, wanted under 1 GiB"))
		}
	}
}

var limitsPublisher = synth.NewPublisher("")

func batchOf(capsules ...synth.Capsule) *synth.Batch {
	return limitsPublisher.Batch("limits", testStart, capsules)
}

func capsuleOfSize(subject string, size int) synth.Capsule {
	capsule := synth.Capsule{Kind: "k", Subject: subject, State: "S", Observed: `""`}
	_, line := capsule.Seal()
	capsule.Observed = `"` + strings.Repeat("x", size-len(line)) + `"`
	return capsule
}

func padded(text []byte, size int) []byte {
	return append(text, bytes.Repeat([]byte("\n"), size-len(text))...)
}

// A limit writes a source with one capsule into dir, so many bytes or levels past the limit.
type limit struct {
	name, refusal string
	status        int
	write         func(dir string, past int) error
}

var limits = []limit{
	{"capsule", "limit of 4 MiB", exitFaults, func(dir string, past int) error {
		return batchOf(capsuleOfSize("s", wire.MaxCapsuleBytes+past)).Write(dir)
	}},
	{"depth", "limit of 128 levels", exitFaults, func(dir string, past int) error {
		inner := wire.MaxDepth - 1 + past
		return batchOf(synth.Capsule{Kind: "k", State: "S", Claim: strings.Repeat("[", inner) + strings.Repeat("]", inner)}).Write(dir)
	}},
	{"record", "limit of 16 MiB", exitFaults, func(dir string, past int) error {
		b := batchOf(capsuleOfSize("s", 1000))
		b.Signed = limitsPublisher.Sign(padded(b.Document, wire.MaxDocumentBytes+past), wire.Payload{MerkleRoot: b.Record.Root, Capsules: 1})
		return b.Write(dir)
	}},
	{"sidecar", "limit of 16 MiB", exitFaults, func(dir string, past int) error {
		b := batchOf(capsuleOfSize("s", 1000))
		b.Sidecar = padded(b.Sidecar, wire.MaxDocumentBytes+past)
		return b.Write(dir)
	}},
	{"index", "limit of 16 MiB", exitFaults, func(dir string, past int) error {
		b := batchOf(capsuleOfSize("s", 1000))
		p := synth.NewPublisher("").Publish(testStart, b)
		p.Signed = limitsPublisher.Sign(padded(p.Document, wire.MaxDocumentBytes+past), wire.Payload{IndexRoot: p.Index.Root})
		return cmp.Or(b.Write(dir+"/batch"), p.WriteIndex(dir))
	}},
	{"capsules file", "inflates past the limit", exitFaults, func(dir string, past int) error {
		capsule := capsuleOfSize("s", 1000)
		b := batchOf(capsule)
		_, line := capsule.Seal()
		b.Gzip = testkit.Gzip(padded(line, 8*(len(line)+1)+1<<20+past))
		return b.Write(dir)
	}},
	{"archive.zip", "inflates past the limit of 200 times", exitFailed, writeArchive},
}

// writeArchive fills a zip with zeros, and then sets its own size, and so its limit, through its comment.
func writeArchive(path string, past int) error {
	const size = 150_000
	b := batchOf(capsuleOfSize("s", 1000))
	filler := 200*size + 64<<20 + past - len(b.Document) - len(b.Sidecar) - len(b.Gzip)
	var file bytes.Buffer
	zipper := zip.NewWriter(&file)
	for name, data := range map[string][]byte{"record.json": b.Document, "record.signed.json": b.Sidecar, "capsules.jsonl.gz": b.Gzip, "filler.json": make([]byte, filler)} {
		entry, err := zipper.Create(name)
		if err != nil {
			return err
		}
		if _, err := entry.Write(data); err != nil {
			return err
		}
	}
	if err := zipper.Close(); err != nil {
		return err
	}
	comment := size - file.Len()
	file.Truncate(file.Len() - 2) // the comment's length comes last
	file.Write([]byte{byte(comment), byte(comment >> 8)})
	file.WriteString(strings.Repeat(" ", comment))
	return os.WriteFile(path, file.Bytes(), 0o644)
}

func TestEachLimitJustUnderAndJustOver(t *testing.T) {
	t.Parallel()
	for _, l := range limits {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			testkit.WriteFile(t, filepath.Join(d.dir, "almanac.duckdb"), schematest.Empty(t))
			testkit.Check(t, cmp.Or(limitsPublisher.WriteKey(d.dir), l.write(d.dir+"/over "+l.name, 1), l.write(d.dir+"/under "+l.name, 0)))
			status, said := d.capped("ingest", "over "+l.name, "--key", synth.KeyFile)
			testkit.Equal(t, said, fmt.Sprint(status, strings.Contains(said, l.refusal)), fmt.Sprint(l.status, true))
			status, said = d.capped("daily", "under "+l.name, "--key", synth.KeyFile, "--show-subjects")
			testkit.Equal(t, said, status, 0)
			testkit.Equal(t, "reactions", d.value("SELECT count(*) FROM reactions"), "1")
			if l.name == "capsule" {
				testkit.Equal(t, "longest body", d.value("SELECT max(strlen(body)) FROM capsules"), fmt.Sprint(wire.MaxCapsuleBytes))
			}
		})
	}
}

func TestOnlyTheDefaultMemoryLimitGivesWayToTheLargestCapsules(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	d, n := newDesk(t), 96
	b := limitsPublisher.BatchOf("limits", testStart, "k", n, func(i int) synth.Capsule { return capsuleOfSize(fmt.Sprint(i), wire.MaxCapsuleBytes) })
	testkit.Check(t, cmp.Or(limitsPublisher.WriteKey(d.dir), b.Write(d.dir+"/large")))
	job := []string{"--threads", "2", "daily", "large", "--key", synth.KeyFile, "--show-subjects"}
	said, _ := d.command("almanac", append(job, "--memory", "100MB", "--db", "capped.duckdb")...).CombinedOutput()
	testkit.Equal(t, string(said), strings.Contains(string(said), "allow more with --memory"), true)
	said, err := d.command("almanac", job...).CombinedOutput()
	testkit.Equal(t, string(said), err, nil)
	for _, wanted := range []string{"512MiB of memory is too little", fmt.Sprint(n, " capsules in 1 new batch"), "1 day to export"} {
		testkit.Equal(t, string(said), strings.Contains(string(said), wanted), true)
	}
}
