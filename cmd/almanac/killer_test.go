package main

import (
	"flag"
	"math/rand/v2"
	"syscall"
	"time"

	"almanac/internal/testkit"
)

var kills = flag.Int("kills", 3, "how many times each test of kills stops its command")

// killer stops commands at seeded shares of the time that one takes.
type killer struct {
	random   *rand.Rand
	duration time.Duration
	// count is how many it has stopped.
	count int
}

// newKiller runs almanac undisturbed, to learn how long it takes.
func (d *desk) newKiller(seed uint64, args ...string) *killer {
	d.Helper()
	started := time.Now()
	d.must("almanac", args...)
	return &killer{random: rand.New(rand.NewPCG(seed, seed)), duration: time.Since(started)}
}

func (k *killer) hasMore() bool { return k.count < *kills }

// stop starts almanac and signals it. It is false if the command finished first, and then aims earlier.
func (k *killer) stop(d *desk, signal syscall.Signal, args ...string) bool {
	d.Helper()
	victim := d.command("almanac", args...)
	testkit.Check(d, victim.Start())
	timer := time.AfterFunc(time.Duration(k.random.Float64()*float64(k.duration)), func() {
		_ = victim.Process.Signal(signal) // it may have finished
	})
	err := victim.Wait()
	if wasSent := !timer.Stop(); !wasSent && err != nil {
		d.Fatalf("almanac %v failed before any signal: %v", args, err)
	}
	if err == nil {
		k.duration = k.duration * 9 / 10
		return false
	}
	k.count++
	return true
}
