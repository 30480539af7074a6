package capacity

import "yarnsim/scheduler"

// refreshGauges must be called whenever a queue's shares have been computed (CSQueueUtils.updateQueueStatistics).
func (s *capacityScheduler) refreshGauges(q *queue) {
	for label := range s.partitions {
		s.refreshGauge(q, labelID(label))
	}
	// A reload builds a new queue object that shares its metrics with the live one, and so zeroes them. That stays
	// visible if the reload is then refused.
	if id, known := s.queueIDs[q.path]; known {
		s.queueByID[id].published = q.published
	}
	q.waitQueue.Touch()
	s.allQueuesChanged = true
	s.invalidate()
}

func (s *capacityScheduler) refreshGauge(q *queue, label labelID) {
	l := q.usage.at(label)
	own := q.shares.at(label)
	total := s.totalOf(label)
	l.gauges = gauges{}
	l.gaugesWiped = false
	if s.isPositive(total, total) {
		guaranteed := own.effectiveMin
		if own.absolute == 0 && q.createdByTemplate {
			guaranteed = s.times(total, float64(q.templateAbsolute(label)))
		}
		l.usedCapacity, l.absoluteUsed = s.divideAndShare(total, l.used, s.greater(total, guaranteed, s.resources.Minimum))
	}
	if label == noLabel {
		q.published = l.gauges
	}
	q.markMoved(label)
}

// Usage gives the gauges of the default partition, as Hadoop's metrics do.
func (s *capacityScheduler) Usage(id scheduler.QueueID) scheduler.Usage {
	q := s.queueByID[id]
	return scheduler.Usage{Used: q.allocated, UsedCapacity: q.published.usedCapacity, AbsoluteUsedCapacity: q.published.absoluteUsed}
}

// LabelUsage gives the gauges that Hadoop keeps for a label, and does not publish.
func (s *capacityScheduler) LabelUsage(id scheduler.QueueID, name string) scheduler.Usage {
	l := s.queueByID[id].usage.at(s.labelOf(name))
	return scheduler.Usage{Used: l.used, UsedCapacity: l.usedCapacity, AbsoluteUsedCapacity: l.absoluteUsed}
}
