package rmlog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

var origin = time.Date(2024, 3, 5, 6, 0, 0, 0, time.UTC)

// script writes a log. Times are seconds from origin.
type script struct{ lines []string }

func (s *script) say(at float64, logger, message string, args ...any) {
	stamp := origin.Add(time.Duration(at*1000) * time.Millisecond).Format("2006-01-02 15:04:05,000")
	s.lines = append(s.lines, stamp+" INFO org.apache.hadoop.yarn.server.resourcemanager."+logger+": "+fmt.Sprintf(message, args...)+"\n")
}

// app writes an app of user zoë whose master of 2048 MB comes after 1 s, and registers after 3 s.
func (s *script) app(app int, queue string, submit, end float64) {
	id := appID{17, int64(app)}
	s.say(submit, "rmapp.RMAppImpl", "Storing application with id %s", id)
	s.say(submit, "scheduler.fair.FairScheduler", "Accepted application %s from user: zoë, in queue: %s, currently num of applications: 1", id, queue)
	s.container(app, 1, 2048, submit+1, end)
	s.say(submit+3, "rmapp.RMAppImpl", "%s State change from ACCEPTED to RUNNING on event = ATTEMPT_REGISTERED", id)
	s.say(end, "rmapp.RMAppImpl", "%s State change from FINISHING to FINISHED on event = ATTEMPT_FINISHED", id)
}

func (s *script) container(app, number, mb int, start, end float64) {
	s.namedContainer(fmt.Sprintf("container_17_%04d_01_%06d", app, number), mb, start, end)
}

func (s *script) namedContainer(id string, mb int, start, end float64) {
	const logger = "rmcontainer.RMContainerImpl"
	const audit = "USER=zoë\tOPERATION=AM %s Container\tTARGET=SchedulerApp\tRESULT=SUCCESS\tCONTAINERID=%s\tRESOURCE=<memory:%d, vCores:1>"
	s.say(start, logger, "%s Container Transitioned from NEW to ALLOCATED", id)
	s.say(start, "RMAuditLogger", audit, "Allocated", id, mb)
	s.say(start, "scheduler.SchedulerNode", "Assigned container %s of capacity <memory:%d, vCores:1> on host n1:45454, which has 1 containers", id, mb)
	s.say(start, logger, "%s Container Transitioned from ALLOCATED to ACQUIRED", id)
	s.say(start, logger, "%s Container Transitioned from ACQUIRED to RUNNING", id)
	s.say(end, logger, "%s Container Transitioned from RUNNING to COMPLETED", id)
	s.say(end, "RMAuditLogger", audit, "Released", id, mb)
}

// summary writes its own times as a cluster two hours ahead of UTC does.
func (s *script) summary(app int, submit, end float64) {
	utc := func(at float64) int64 { return origin.Add(-2*time.Hour).UnixMilli() + int64(at*1000) }
	s.say(end, "RMAppManager$ApplicationSummary", "appId=%s,name=sort,user=zoë,queue=q,state=FINISHED,startTime=%d,finishTime=%d,"+
		"finalStatus=SUCCEEDED,memorySeconds=204800,vcoreSeconds=200,preemptedAMContainers=0", appID{17, int64(app)}, utc(submit), utc(end))
}

// between returns the lines from one time up to another, in order.
func (s *script) between(from, to float64) string {
	var edges script
	edges.say(from, "", "")
	edges.say(to, "", "")
	stamp := func(line string) string { return line[:len("2006-01-02 15:04:05,000")] }
	lines := slices.DeleteFunc(slices.Clone(s.lines), func(line string) bool {
		return stamp(line) < stamp(edges.lines[0]) || stamp(line) >= stamp(edges.lines[1])
	})
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(stamp(a), stamp(b)) })
	return strings.Join(lines, "")
}

func (s *script) String() string { return s.between(0, 1e8) }
