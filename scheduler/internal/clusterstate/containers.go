package clusterstate

import (
	"slices"

	"yarnsim/scheduler"
)

// Container is an allocated container, or a reservation for one.
type Container struct {
	ID scheduler.ContainerID
	// Live holds from allocation to the end. Granted is set once the master has been told.
	Live, Granted, Master bool
	// Marked holds while the container is live and chosen for preemption, and WasMarked stays set from then on.
	Marked, WasMarked bool
	// Borrowed is set if it was asked for without a label, and its node has one.
	Borrowed bool
	// WasReserved is set if it began as a reservation, until its app moves.
	WasReserved                bool
	launched, onNode, refunded bool
	Node                       *Node
	// All that is read once it runs, up to its Size, lies in one cache line.
	Reservation

	// CreatedMs is kept only by the Capacity Scheduler.
	CreatedMs int64
	// Queue is the name by which that scheduler's preemption knows its queue, even once its app has gone.
	Queue string

	// taken holds the requests that it used up, by Locality, until it is granted; see Asks.Refund.
	taken [3]*Request
}

func (c *Container) placement() scheduler.Placement {
	return scheduler.Placement{ID: c.ID, Node: c.Node.ID, Size: c.Size, Key: c.Key, Master: c.Master}
}

// NewContainer returns a container that is about to be allocated or reserved.
func (s *State) NewContainer(node *Node, reservation Reservation, number int32) *Container {
	c := s.spare.Take()
	*c = Container{ID: reservation.Attempt.idOf(number), Reservation: reservation, Node: node}
	return c
}

// Allocate puts a container on its node, and counts it against the requests of its key.
func (s *State) Allocate(c *Container, requests *KeyRequests, locality Locality) {
	c.taken = c.Attempt.Asks.take(requests, c.Node, locality)
	c.Attempt.ungranted = append(c.Attempt.ungranted, c)
	s.putOnNode(c)
}

// Recover puts a container on its node that runs already, and of which its master knows.
func (s *State) Recover(attempt *Attempt, node *Node, size Resource, key scheduler.AskKey) *Container {
	c := s.NewContainer(node, Reservation{Attempt: attempt, Size: size, Key: key}, attempt.NextNumbers(1))
	c.Granted = true
	c.Launch()
	s.putOnNode(c)
	return c
}

func (s *State) putOnNode(c *Container) {
	attempt := c.Attempt
	c.Live = true
	c.onNode = true
	attempt.live.Set(c.ID.Number, c)
	attempt.liveCount++
	attempt.mostLive = max(attempt.mostLive, attempt.liveCount)
	attempt.Used = attempt.Used.Add(c.Size)
	s.Used = s.Used.Add(c.Size)
	s.setFree(c.Node, c.Node.Free.Sub(c.Size))
	c.Node.Containers = append(c.Node.Containers, c)
	if attempt.AwaitsMaster && !slices.ContainsFunc(s.newMasters, func(m *Container) bool { return m.Attempt == attempt }) {
		c.Master = true
		s.newMasters = append(s.newMasters, c)
	}
	decisions := s.Record()
	decisions.Allocated = append(decisions.Allocated, c.placement())
}

// AdoptMasters hands new masters to their attempts. The ResourceManager does so after the call that allocated them.
func (s *State) AdoptMasters() {
	for _, master := range s.newMasters {
		master.Attempt.AwaitsMaster = false
		master.Attempt.blacklist = nil
		master.Attempt.Grant(nil)
	}
	s.newMasters = s.newMasters[:0]
}

// End ends a live container. Once launched, it keeps its room until its node reports it done.
func (s *State) End(c *Container, cause scheduler.Cause) {
	c.Live = false
	c.Marked = false
	c.Attempt.live.Set(c.ID.Number, nil)
	c.Attempt.liveCount--
	c.Attempt.Used = c.Attempt.Used.Sub(c.Size)
	s.Used = s.Used.Sub(c.Size)
	if !c.launched {
		s.Vacate(c)
	}
	decisions := s.Record()
	decisions.Ended = append(decisions.Ended, scheduler.Ending{ID: c.ID, Cause: cause})
}

// Find returns the container that holds room on the node under this id, or nil.
func (n *Node) Find(id scheduler.ContainerID) *Container {
	for _, c := range n.Containers {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// Launch records that the node has reported the container as running.
func (c *Container) Launch() { c.launched = true }

// Vacate frees the room of a container that has ended.
func (s *State) Vacate(c *Container) {
	if c.onNode {
		c.onNode = false
		s.setFree(c.Node, c.Node.Free.Add(c.Size))
		c.Node.Containers = Without(c.Node.Containers, c)
	}
}

// Recycle keeps a container's memory for NewContainer. It must have left its node, and nothing may refer to it.
func (s *State) Recycle(c *Container) {
	c.Attempt = nil
	s.spare.Put(c)
}

// Record returns the decisions that have not been handed out, to add to them.
func (s *State) Record() *scheduler.Decisions {
	d := &s.decisions
	if s.handedOut {
		s.handedOut = false
		d.Starved = d.Starved[:0]
		d.Ended = d.Ended[:0]
		d.Allocated = d.Allocated[:0]
		d.Reservations = d.Reservations[:0]
		d.Warned = d.Warned[:0]
		d.QueuesChanged = false
	}
	return d
}

// Decisions hands out what was recorded since the last time.
func (s *State) Decisions() *scheduler.Decisions {
	decisions := s.Record()
	s.handedOut = true
	return decisions
}
