package appmaster

import (
	"time"

	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/workloads"
)

// sls is an AM of Hadoop's Scheduler Load Simulator. It acts on each reply one heartbeat late, takes tasks in order,
// asks only when it has new tasks, and keeps the containers that it does not need.
type sls struct {
	*stageGraph
	// unreadEnded and unreadGranted are the last reply.
	unreadEnded, unreadGranted []*Container
}

func newSLS(job *workloads.Job, host Host) Master {
	m := &sls{stageGraph: newStageGraph(job, host)}
	m.asks.sendsAllPlaces = true
	return m
}

func (m *sls) Traits() Traits { return Traits{HeartbeatsFromSubmission: true, LateKillReports: true} }

func (m *sls) Heartbeat(request *scheduler.Request) error {
	for _, unread := range [...][]*Container{m.unreadGranted, m.unreadEnded} {
		for _, c := range unread {
			prefetch.Value(c)
		}
	}
	m.absorb(m.unreadEnded)
	for _, c := range m.unreadGranted {
		if b := m.asks.firstInAnyQueue(m.asks.queueOf(c.Key)); b != nil {
			m.launch(c, b)
		}
	}
	clear(m.unreadGranted) // Containers are used again, so these would lead on to other apps and keep them in memory.
	m.unreadGranted = m.unreadGranted[:0]
	emptied := m.unreadEnded[:0]
	m.unreadEnded = m.ended
	m.ended = emptied
	return m.advance(request)
}

func (m *sls) Receive(reply Reply) { m.unreadGranted = append(m.unreadGranted, reply.Granted...) }

func (m *sls) NextHeartbeat() time.Duration {
	if len(m.unreadEnded)+len(m.unreadGranted) > 0 {
		return 0
	}
	return m.stageGraph.NextHeartbeat()
}

func (m *sls) Restart() {
	m.unreadGranted = nil
	m.stageGraph.Restart()
}
