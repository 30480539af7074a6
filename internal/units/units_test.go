package units

import (
	"math"
	"testing"
	"time"
)

func FuzzQuantity(f *testing.F) {
	for _, seed := range []string{"1.5 GB", "4096", "1h30m", ".5 days 2µs"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if mb, err := ParseMB(text); err == nil && (mb < 0 || mb > math.MaxInt32) {
			t.Errorf("%q is %d MB", text, mb)
		}
		if d, err := ParseDuration(text, time.Second); err == nil && (d < 0 || d > 200*365*24*time.Hour) {
			t.Errorf("%q is %v", text, d)
		}
	})
}
