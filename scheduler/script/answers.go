package script

import (
	"fmt"
	"maps"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/java"
)

// wording turns a scheduler's replies and decisions into the answers of a transcript.
type wording struct {
	types scheduler.ResourceTypes
	// nodeNames is by node id.
	nodeNames []string
}

func sortedIDs(ids []scheduler.ContainerID) []scheduler.ContainerID {
	return slices.SortedFunc(slices.Values(ids), scheduler.ContainerID.Compare)
}

func verdict(err error, accepted, refused string) string {
	if err != nil {
		return refused
	}
	return accepted
}

func (w *wording) reply(reply scheduler.Reply, err error) string {
	return verdict(err, "headroom "+w.types.Format(reply.Headroom)+
		option("granted", sortedIDs(reply.Granted), scheduler.ContainerID.String)+
		option("warned", sortedIDs(reply.Warned), scheduler.ContainerID.String), "invalid")
}

func (w *wording) placement(p scheduler.Placement) string {
	return fmt.Sprintf("%v %s %s p%d", p.ID, w.nodeNames[p.Node], w.types.Format(p.Size), p.Key.Priority)
}

func (w *wording) decisions(d *scheduler.Decisions) []string {
	var lines []string
	for _, starved := range d.Starved {
		lines = append(lines, fmt.Sprintf("starved %d %s", starved.App, w.types.Format(starved.Amount)))
		if len(starved.Marked) > 0 {
			lines = append(lines, "marked "+join(sortedIDs(starved.Marked), scheduler.ContainerID.String))
		}
	}
	if len(d.Warned) > 0 {
		lines = append(lines, "marked "+join(sortedIDs(d.Warned), scheduler.ContainerID.String))
	}
	for _, ended := range slices.SortedFunc(slices.Values(d.Ended), func(a, b scheduler.Ending) int { return a.ID.Compare(b.ID) }) {
		switch ended.Cause {
		case scheduler.Killed:
			lines = append(lines, "killed "+ended.ID.String())
		case scheduler.Preempted:
			lines = append(lines, "preempted "+ended.ID.String())
		}
	}
	for _, p := range d.Allocated {
		line := "allocated " + w.placement(p)
		if p.Master {
			line += " am"
		}
		lines = append(lines, line)
	}
	return append(lines, w.reservations(d.Reservations)...)
}

// reservations gives only each node's net change across the call.
func (w *wording) reservations(changes []scheduler.Reservation) []string {
	if len(changes) == 0 {
		return nil
	}
	net := map[string]scheduler.Reservation{}
	for _, change := range changes {
		name := w.nodeNames[change.Node]
		if earlier, seen := net[name]; seen {
			change.Before = earlier.Before
		}
		net[name] = change
	}
	var lines []string
	for _, name := range slices.SortedFunc(maps.Keys(net), java.CompareText) {
		change := net[name]
		if change.Before == change.Now.ID {
			continue
		}
		if change.Before.Number != 0 {
			lines = append(lines, "unreserved "+name)
		}
		if change.Now.ID.Number != 0 {
			lines = append(lines, "reserved "+w.placement(change.Now))
		}
	}
	return lines
}
