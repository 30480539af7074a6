package clock

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Stream returns the random numbers for one purpose and subject, such as ("thinning", "job_7"). Streams are
// independent, so a what-if that adds a job or a node leaves every other draw as it was. Seed 0 is an ordinary seed.
func Stream(seed uint64, purpose, subject string) *rand.Rand {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", seed, purpose, subject))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(digest[:8]), binary.LittleEndian.Uint64(digest[8:16])))
}
