package waits

import (
	"fmt"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// Check works out every reason afresh from the nodes, and fails if one differs from what was tracked.
func (t *Tracker) Check() error {
	if t == nil {
		return nil
	}
	checked := map[*group]bool{}
	surveys := map[Key]*survey{}
	for id, w := range t.waiters {
		queue, key := t.keyOf(w)
		g := w.group
		if fitsOwn := slices.ContainsFunc(slices.Collect(t.state.ReservedBy(w.attempt)), func(node *clusterstate.Node) bool {
			return t.counted(key.Size).FitsIn(t.viewOf(node).free)
		}); queue != nil && fitsOwn != (w.fitsOwn > 0) {
			return fmt.Errorf("app %d is counted as fitting %d of the nodes that it has reserved", id, w.fitsOwn)
		}
		if (queue == nil) != (g == nil) || g != nil && (g.queue != queue || g.key != key) {
			return fmt.Errorf("app %d is not counted as waiting with %+v", id, key)
		}
		if g == nil || checked[g] {
			continue
		}
		checked[g] = true
		ask := Key{Size: key.Size, Label: key.Label}
		if surveys[ask] == nil {
			surveys[ask] = t.surveyFor(ask)
		}
		if reason := t.reasonAfresh(w, queue, key, surveys[ask]); reason != g.current() {
			return fmt.Errorf("app %d waits for %v, and is counted under %v", id, reason, g.current())
		}
	}
	return nil
}

// survey is the nodes of one label, counted afresh, and those on which one size fits.
type survey struct {
	pool
	fitting []*clusterstate.Node
}

func (t *Tracker) surveyFor(key Key) *survey {
	seen := &survey{pool: pool{label: key.Label}}
	for _, node := range t.state.Nodes {
		if view := t.viewOf(node); node.Label == key.Label {
			seen.include(&view, t.isReserved(node), 1)
			if t.counted(key.Size).FitsIn(view.free) {
				seen.fitting = append(seen.fitting, node)
			}
		}
	}
	return seen
}

func (t *Tracker) reasonAfresh(w *Waiter, queue *Queue, key Key, seen *survey) scheduler.WaitReason {
	size := t.counted(key.Size)
	reason := scheduler.NoNodeFits
	for _, node := range seen.fitting {
		reason = laterOf(reason, t.whyNotOn(node, w, key.NodeSelective))
	}
	if limit, limited := limitOf(queue, key, &seen.pool); limited {
		return limit
	}
	if reason == scheduler.NoNodeFits && seen.isFull(size) {
		return scheduler.ClusterFull
	}
	if queue.limitsAMByFreeRoom(key) {
		return ifAMLimited(reason)
	}
	return reason
}
