package ledger

import "yarnsim/scheduler"

// Keeper is a scheduler's own way to find a live container, to end one, and to free its room. What masters and nodes
// report of containers is read alike under every scheduler.
type Keeper struct {
	Live   func(scheduler.ContainerID) *Container
	End    func(*Container, scheduler.Cause)
	Vacate func(*Container)
}

// Release ends the containers that a master gives back.
func (k *Keeper) Release(ids []scheduler.ContainerID) {
	for _, id := range ids {
		switch c := k.Live(id); {
		case c == nil:
		case c.Granted:
			k.End(c, scheduler.Killed)
		default:
			k.End(c, scheduler.Withdrawn)
		}
	}
}

// Hear takes in what a node's heartbeat says has started and ended.
func (k *Keeper) Hear(node *Node, launched, done []scheduler.ContainerID) {
	for _, id := range launched {
		if c := k.Live(id); c != nil && c.Node == node {
			c.Launch()
		}
	}
	for _, id := range done {
		c := k.Live(id)
		if c == nil {
			c = node.Find(id)
		} else {
			k.End(c, scheduler.Completed)
		}
		if c != nil && c.Node == node {
			k.Vacate(c)
		}
	}
}
