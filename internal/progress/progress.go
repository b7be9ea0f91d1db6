// Package progress shows how far long work has come.
package progress

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Display draws bars on a terminal. The zero value draws nothing.
type Display struct{ Terminal io.Writer }

// Bar is one piece of work. Add is safe for concurrent use.
type Bar struct{ bar *progressbar.ProgressBar }

// Count starts a bar over a number of things.
func (d Display) Count(label string, total int64) Bar { return d.start(label, total, false) }

// Bytes starts a bar over a number of bytes.
func (d Display) Bytes(label string, total int64) Bar { return d.start(label, total, true) }

func (d Display) start(label string, total int64, inBytes bool) Bar {
	if d.Terminal == nil || total <= 0 {
		return Bar{}
	}
	return Bar{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(d.Terminal), progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(), progressbar.OptionShowBytes(inBytes), progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

// Add advances the bar. Drawing it is never worth an error.
func (b Bar) Add(n int64) {
	if b.bar != nil {
		_ = b.bar.Add64(n)
	}
}

// Done clears the bar.
func (b Bar) Done() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
