package sim

import (
	"errors"
	"fmt"

	"yarnsim/sim/result"
)

func (r *run) carryOut(event *Event) {
	var err error
	switch event.Action {
	case AddNodes, RemoveNodes, CrashNodes, ResizeNodes:
		err = r.changeNodes(event)
	case Reload:
		err = r.scheduler.Reload(event.Config)
		r.applyDecisions()
		r.syncQueues()
	default:
		err = r.changeApp(event)
	}
	if err != nil && event.Source != "" {
		r.warn("%s: at %v: %v", event.Source, event.At, err)
	}
}

func (r *run) changeNodes(event *Event) (err error) {
	for _, spec := range event.Nodes {
		n := r.nodeNamed[spec.Name]
		if n != nil && event.Action != ResizeNodes {
			n.onDuty = event.Action == AddNodes
		}
		switch {
		case event.Action == AddNodes && n.broken:
			n.spec = spec
		case event.Action == AddNodes && n.up:
			err = fmt.Errorf("node %s is in the cluster already", spec.Name)
		case event.Action == AddNodes:
			r.addNode(spec)
			r.triggerUpdate()
		case n == nil || !n.registered || event.Action == CrashNodes && !n.up:
			err = fmt.Errorf("node %s is not in the cluster then", spec.Name)
		case event.Action == RemoveNodes:
			r.removeNode(n)
			r.triggerUpdate()
		case event.Action == CrashNodes:
			r.crashNode(n)
		default:
			r.resizeNode(n, spec.Size)
		}
	}
	r.nodesChanged()
	return err
}

func (r *run) changeApp(event *Event) error {
	var a *app
	for _, candidate := range r.apps {
		if candidate.job.ID == event.Job && (a == nil || candidate.id < a.id) {
			a = candidate
		}
	}
	switch {
	case a == nil:
		return fmt.Errorf("job %s is not in the cluster then", event.Job)
	case event.Action == KillApp:
		r.endApp(a, result.Killed, "killed by an event")
	case event.Action == MoveApp:
		path, err := r.scheduler.Move(a.id, event.Queue)
		r.applyDecisions()
		if err != nil {
			return fmt.Errorf("job %s cannot move: %w", event.Job, err)
		}
		r.moveAccount(a, r.accountAt[path])
	case !a.beating:
		return errors.New("job " + event.Job + " has no master running then")
	default:
		if a.failures++; a.failures < r.MaxAttempts {
			r.retry(a)
		} else {
			r.endApp(a, result.Failed, fmt.Sprintf("its master failed %d times", a.failures))
		}
	}
	return nil
}
