package output

import "sync"

// pending holds the batches that have files under hidden names. It belongs to the process, as a signal does.
var pending = struct {
	sync.Mutex
	batches   map[*Batch]bool
	abandoned bool
}{batches: map[*Batch]bool{}}

// Abandon lets a commit under way finish, removes all that is not committed, and makes every later Add and Commit fail
// with context.Canceled. The process may then end at any moment.
func Abandon() {
	pending.Lock()
	defer pending.Unlock()
	pending.abandoned = true
	for batch := range pending.batches {
		batch.removeStaged()
	}
}
