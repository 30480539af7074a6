package clusterstate

import "yarnsim/scheduler"

// ContainerHooks is a scheduler's own way to find a live container, to end one, and to free its room. What masters and nodes
// report of containers is read alike under every scheduler.
type ContainerHooks struct {
	Live   func(scheduler.ContainerID) *Container
	End    func(*Container, scheduler.Cause)
	Vacate func(*Container)
	// recent caches running attempts by app id, which spares most calls of Live. Of two that share a slot, the later stays.
	recent [1 << 13]*Attempt
}

func (h *ContainerHooks) recentFor(app scheduler.AppID) **Attempt {
	return &h.recent[uint32(app)%uint32(len(h.recent))]
}

// Remember caches an attempt that starts, for Recent.
func (h *ContainerHooks) Remember(a *Attempt) { *h.recentFor(a.App) = a }

// Forget drops an attempt that has ended from the cache.
func (h *ContainerHooks) Forget(a *Attempt) {
	if recent := h.recentFor(a.App); *recent == a {
		*recent = nil
	}
}

// Recent returns an app's present attempt if that is quick to find, or else nil.
func (h *ContainerHooks) Recent(app scheduler.AppID) *Attempt {
	if a := *h.recentFor(app); a != nil && a.App == app {
		return a
	}
	return nil
}

func (h *ContainerHooks) live(id scheduler.ContainerID) *Container {
	if a := h.Recent(id.App); a != nil {
		return a.Live(id)
	}
	return h.Live(id)
}

// Release ends the containers that a master gives back.
func (h *ContainerHooks) Release(ids []scheduler.ContainerID) {
	for _, id := range ids {
		switch c := h.live(id); {
		case c == nil:
		case c.Granted:
			h.End(c, scheduler.Killed)
		default:
			h.End(c, scheduler.Withdrawn)
		}
	}
}

// Launched marks containers as running. Unlike ReadReport, it trusts that their own nodes reported them.
func (h *ContainerHooks) Launched(ids []scheduler.ContainerID) {
	for _, id := range ids {
		if c := h.live(id); c != nil {
			c.Launch()
		}
	}
}

// ReadReport takes in what a node's heartbeat says has started and ended.
func (h *ContainerHooks) ReadReport(node *Node, launched, done []scheduler.ContainerID) {
	for _, id := range launched {
		if c := h.live(id); c != nil && c.Node == node {
			c.Launch()
		}
	}
	for _, id := range done {
		c := h.live(id)
		if c == nil {
			c = node.Find(id)
		} else {
			h.End(c, scheduler.Completed)
		}
		if c != nil && c.Node == node {
			h.Vacate(c)
		}
	}
}
