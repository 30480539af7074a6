package fair

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"yarnsim/internal/xmltree"
	"yarnsim/scheduler"
)

// maxQueues lies far above any real cluster's tree.
const maxQueues = 100_000

// fileReader reads an allocation file. It keeps the first fault, so that the steps need not check each value.
type fileReader struct {
	config scheduler.Config
	types  scheduler.ResourceTypes
	all    *allocations
	err    error
}

func (r *fileReader) refuse(e *xmltree.Element, format string, args ...any) {
	if r.err == nil {
		r.err = e.Place.Errorf(format, args...)
	}
}

func (r *fileReader) warn(e *xmltree.Element, format string, args ...any) {
	if r.config.Warn != nil && r.err == nil {
		r.config.Warn(e.Place.Sprintf(format, args...))
	}
}

// tolerate handles what Hadoop 3.4.3 refuses and older releases run.
func (r *fileReader) tolerate(e *xmltree.Element, problem, meaning string) {
	if r.config.Lenient {
		r.warn(e, "%s, so Hadoop 3.4.3 would not start; as in older releases, %s", problem, meaning)
	} else {
		r.refuse(e, "%s", problem)
	}
}

// readAllocations returns the file's settings and its placement rules. Hadoop installs the rules before it reads
// the file's default values, so a fault in one of those returns rules with the error.
func readAllocations(config scheduler.Config, chosen *settings) (*allocations, []rule, error) {
	top, err := effectiveTree(config)
	if err != nil {
		return nil, nil, err
	}
	r := &fileReader{config: config, types: chosen.resources.Types, all: newAllocations(chosen.resources.Types)}
	queues, placement, values := r.sortOut(top)
	if r.err != nil {
		return nil, nil, r.err
	}
	rootDefaults := r.readDefaults(values)
	defaultsErr := r.err
	r.err = nil

	r.readTopQueues(queues)
	rules := chosen.defaultRules()
	if placement != nil {
		rules = r.readRules(placement)
	}
	if r.err != nil {
		return nil, nil, r.err
	}
	root := r.all.edit(rootPath)
	root.minShareTimeoutMs = orInherited(root.minShareTimeoutMs, rootDefaults.minShareTimeoutMs)
	root.fairShareTimeoutMs = orInherited(root.fairShareTimeoutMs, rootDefaults.fairShareTimeoutMs)
	root.fairShareThreshold = orInherited(root.fairShareThreshold, rootDefaults.fairShareThreshold)
	return r.all, rules, defaultsErr
}

func orInherited[T int64 | float32](own, parents T) T {
	if own == inherit {
		return parents
	}
	return own
}

// sortOut goes through the top level. Of a repeated value only the last is ever read.
func (r *fileReader) sortOut(top *xmltree.Element) (queues []*xmltree.Element, placement *xmltree.Element, values map[string]field) {
	const olderTimeout, timeout = "fairSharePreemptionTimeout", "defaultFairSharePreemptionTimeout"
	values = map[string]field{}
	for _, e := range top.Children {
		f := field{e, r}
		switch {
		case e.Name == "queue" || e.Name == "pool":
			queues = append(queues, e)
		case e.Name == "queuePlacementPolicy":
			placement = e
		case e.Name == "user":
			r.readUser(e)
		case isDefaultPolicy(e.Name):
			r.all.defaults.policy, r.all.fifoOnlyInLeaves = f.policy(), strings.EqualFold(f.text(), "fifo")
			if r.all.fifoOnlyInLeaves {
				r.tolerate(e, "the default policy is fifo, which no parent queue can have", "leaves are fifo and parents fair")
			}
		case defaultElements[e.Name] != nil || e.Name == olderTimeout:
			f.text()
			values[e.Name] = f
		default:
			r.warnOfIgnored(e, "<allocations>")
		}
	}
	if older, set := values[olderTimeout]; set && values[timeout].Element == nil {
		values[timeout] = older
	}
	delete(values, olderTimeout)
	return queues, placement, values
}

func isDefaultPolicy(name string) bool {
	return name == "defaultQueueSchedulingPolicy" || name == "defaultQueueSchedulingMode"
}

func (r *fileReader) warnOfIgnored(e *xmltree.Element, inside string) {
	r.warn(e, "<%s> has no effect: Hadoop ignores it inside %s", e.Name, inside)
}

func (r *fileReader) readDefaults(values map[string]field) *queueConfig {
	root := &queueConfig{minShareTimeoutMs: scheduler.Unlimited, fairShareTimeoutMs: scheduler.Unlimited, fairShareThreshold: 0.5}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		defaultElements[name](values[name], r.all, root)
		r.all.written[name] = values[name].Element
	}
	return root
}

func (r *fileReader) readUser(user *xmltree.Element) {
	for _, e := range user.Children {
		if e.Name == "maxRunningApps" {
			r.all.userMaxApps[user.Attr("name")] = field{e, r}.whole(32)
			r.all.written[userLimitKey(user.Attr("name"))] = e
		} else {
			r.warnOfIgnored(e, "<user>")
		}
	}
}

func (r *fileReader) readTopQueues(queues []*xmltree.Element) {
	for _, e := range queues {
		switch {
		case !isRoot(e):
			r.readQueue(e, rootPath+".")
		case len(queues) > 1:
			r.refuse(e, "other queues stand beside the root queue; move them inside it")
		default:
			r.readQueue(e, "")
		}
	}
}

func isRoot(e *xmltree.Element) bool { return strings.EqualFold(e.Attr("name"), rootPath) }

// isQueue has Hadoop's slip of accepting any ending of "queue" (AllocationFileQueueParser.loadQueue).
func isQueue(e *xmltree.Element) bool { return strings.HasSuffix("queue", e.Name) || e.Name == "pool" }

func trimName(name string) string { return strings.TrimFunc(name, unicode.IsSpace) }

func (r *fileReader) readQueue(queue *xmltree.Element, prefix string) {
	name := trimName(queue.Attr("name"))
	switch {
	case name == "":
		r.refuse(queue, "a queue has no name")
	case strings.Contains(name, "."):
		r.refuse(queue, "queue name %q has a dot; nest one <queue> inside the other", name)
	case len(r.all.queues) > maxQueues:
		r.refuse(queue, "there are more queues than the limit of %d", maxQueues)
	}
	if r.err != nil {
		return
	}
	path := prefix + name
	config := r.all.edit(path)
	config.place = queue.Place
	parent := queue.Attr("type") == "parent"
	var masterShare, reservation *xmltree.Element
	for _, e := range queue.Children {
		switch read := queueElements[e.Name]; {
		case read != nil:
			read(field{e, r}, config)
			r.all.written[path+"."+e.Name] = e
			if e.Name == "maxAMShare" {
				masterShare = e
			}
		case e.Name == "reservation":
			reservation, config.reservable = e, true
			r.warn(e, "the reservation system is not simulated; apps sent to %s run in its default child", path)
		case isQueue(e):
			parent = true
			r.readQueue(e, path+".")
		default:
			r.warnOfIgnored(e, "a queue")
		}
	}
	if parent && reservation != nil {
		config.reservable = false
		r.tolerate(reservation, "parent queue "+path+" has <reservation>", "it runs as a plain parent")
	}
	if parent && masterShare != nil {
		r.tolerate(masterShare, "parent queue "+path+" has <maxAMShare>", "it is ignored")
	}
	r.all.declare(path, !parent && reservation == nil)
}
