package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"yarnsim/clock"
)

// progress draws a bar on standard error, if that is a terminal and the work has taken a second.
type progress struct {
	newBar func() *progressbar.ProgressBar
	bar    *progressbar.ProgressBar
	clock  clock.Clock
	total  int
}

func (env Environment) newProgress(things string, total int) *progress {
	p := &progress{clock: clock.Real(), total: total}
	if file, isFile := env.Stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		p.newBar = func() *progressbar.ProgressBar {
			return progressbar.NewOptions(total, progressbar.OptionSetWriter(file), progressbar.OptionSetDescription(things),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
	}
	return p
}

// set ignores errors, since a bar that cannot be drawn is no reason to stop.
func (p *progress) set(done int) {
	if p.bar == nil && p.newBar != nil && p.clock.Now() > time.Second {
		p.bar = p.newBar()
	}
	if p.bar != nil {
		_ = p.bar.Set(min(done, p.total))
	}
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
