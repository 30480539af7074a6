package swim

import (
	"fmt"
	"math"
	"time"

	"yarnsim/internal/units"
	"yarnsim/workloads"
	"yarnsim/workloads/trace/internal/format"
	"yarnsim/workloads/trace/internal/mapreduce"
	"yarnsim/workloads/trace/internal/tunables"
)

const bytesPerMB = 1 << 20

// mapping turns bytes into tasks.
type mapping struct {
	task, master                  workloads.Size
	queue                         string
	splitMB, reduceMB             int64
	manyMaps, manyReduces         int64
	scale, mbPerSecond, slowStart float64
	overhead, longest             time.Duration
}

func newMapping(options format.Options) (mapping, error) {
	set := &tunables.Set{Options: options, Prefix: "yarnsim.swim."}
	m := mapping{
		task: options.Task, master: options.Master, queue: set.Text("queue"),
		splitMB: set.MB("split-size", 128), reduceMB: set.MB("reduce-size", 1024),
		manyMaps: set.Count("many-maps", 200, workloads.MaxTasks/2), manyReduces: set.Count("many-reduces", 50, workloads.MaxTasks/2),
		scale: set.Number("scale", 1, 1e-6, 1000), mbPerSecond: set.Number("mb-per-second", 16, 0.001, 100_000),
		slowStart: set.Number("slow-start", 1, 0, 1), overhead: set.Duration("task-overhead", 5*time.Second),
		longest: max(set.Duration("longest-task", 30*time.Minute), time.Second),
	}
	return m, set.Err
}

func (m mapping) String() string {
	return fmt.Sprintf("SWIM gives only bytes, here scaled by %g: a job has a map for each %s read and a reduce for each %s shuffled or "+
		"written, which take %s plus their bytes at %g MB/s; beyond %d maps or %d reduces, tasks grow to up to %s (yarnsim.swim.*)",
		m.scale, units.Memory(m.splitMB), units.Memory(m.reduceMB), units.Duration(m.overhead), m.mbPerSecond,
		m.manyMaps, m.manyReduces, units.Duration(m.longest))
}

func (m mapping) job(r record) *workloads.Job {
	job := &workloads.Job{ID: r.name, Queue: m.queue, Submit: r.submit, Master: m.master}
	maps := workloads.Stage{Name: "map", Priority: mapreduce.MapPriority}
	mapCount := m.count(r.input, m.splitMB, m.manyMaps)
	if r.shuffle == 0 {
		maps.Tasks = m.tasks(mapCount, r.input+r.output)
		job.Stages = []workloads.Stage{maps}
		return job
	}
	maps.Tasks = m.tasks(mapCount, r.input+r.shuffle)
	job.Stages = []workloads.Stage{maps, {
		Name: "reduce", Priority: mapreduce.ReducePriority, After: []int{0}, SlowStart: mapreduce.SlowStart(m.slowStart),
		Tasks: m.tasks(m.count(r.shuffle+r.output, m.reduceMB, m.manyReduces), r.shuffle+r.output),
	}}
	return job
}

func (m mapping) count(bytes float64, mbEach, most int64) int32 {
	return int32(min(max(math.Ceil(bytes*m.scale/float64(mbEach*bytesPerMB)), 1), float64(most)))
}

// tasks shares the bytes evenly, and adds tasks where they would last too long.
func (m mapping) tasks(count int32, bytes float64) []workloads.Task {
	work := bytes * m.scale / bytesPerMB / m.mbPerSecond
	count = max(count, int32(min(math.Ceil(work/m.longest.Seconds()), workloads.MaxTasks/2)))
	working := work / float64(count)
	return []workloads.Task{{Count: count, Size: m.task, Duration: m.overhead + units.FromSeconds(min(working, maxSeconds))}}
}
