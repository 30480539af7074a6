package capacity

import "yarnsim/scheduler"

// LabelUsage gives the gauges that Hadoop keeps for a label, and does not publish.
func (s *capacityScheduler) LabelUsage(id scheduler.QueueID, name string) scheduler.Usage {
	l := s.queueByID[id].usage.at(s.labelOf(name))
	return scheduler.Usage{Used: l.used, UsedCapacity: l.usedCapacity, AbsoluteUsedCapacity: l.absoluteUsed}
}

func (s *capacityScheduler) readEntitlement(q *queue, into *scheduler.Entitlement) {
	own := q.shares.at(noLabel)
	l := q.usage.at(noLabel)
	total := s.totalOf(noLabel)
	into.Capacity = own.capacity
	into.AbsoluteCapacity = own.absolute
	into.Maximum = own.maximum
	into.AbsoluteMaximum = own.absoluteMaximum
	into.Guaranteed = s.scaleDown(total, own.absolute, s.resources.Minimum)
	into.Most = s.scaleDown(total, own.absoluteMaximum, s.resources.Minimum)
	into.Masters = l.amUsed
	into.MastersLimit = l.amLimit
}
