package scenario

import (
	"cmp"
	"slices"
	"strings"

	"yarnsim/internal/input"
	"yarnsim/scheduler"
)

const (
	schedulersPackage = "org.apache.hadoop.yarn.server.resourcemanager.scheduler."
	capacityClass     = schedulersPackage + "capacity.CapacityScheduler"
	fifoClass         = schedulersPackage + "fifo.FifoScheduler"
)

var notSelected = scheduler.Flaw{
	Name: "scheduler-not-selected", Severity: scheduler.Warning, Consequence: "Hadoop ignores the Fair Scheduler's file and properties",
}

// chooseChecker returns false if the configuration is for a scheduler that has none.
func (r *reviewer) chooseChecker() (bool, error) {
	if _, given := r.spec.one("scheduler"); given {
		err := r.chooseScheduler()
		return err == nil, err
	}
	r.kind = fairKind
	class, set := r.properties.Get(classKey)
	class = strings.TrimSpace(class)
	place, mend := placeOf(r.properties, classKey), "set "+classKey+" to "+fairKind.class
	fairAt := r.placeOfSettings(fairKind.fileName, "yarn.scheduler.fair.")
	switch {
	case class == fairKind.class:
	case !set && fairAt.File != "":
		if r.survey.HasSite {
			r.Findings = append(r.Findings, notSelected.At(fairAt, classKey+" is not set, and Hadoop's default is the Capacity Scheduler", mend))
		}
	case !set && r.placeOfSettings("capacity-scheduler.xml", "yarn.scheduler.capacity.").File == "":
	case !set || class == capacityClass || class == fifoClass:
		if fairAt.File != "" {
			r.Findings = append(r.Findings, notSelected.At(place, classKey+" is "+class+", but the Fair Scheduler is configured", mend+", or take its settings out"))
		}
		r.leaveOut("everything else: there are no checks for %s; add --scheduler fair to check the files as the Fair Scheduler's",
			strings.TrimPrefix(cmp.Or(class, capacityClass), schedulersPackage))
		return false, nil
	case strings.HasPrefix(class, "org.apache.hadoop.") || !strings.Contains(class, ".") || strings.Contains(class, "${"):
		r.Findings = append(r.Findings, scheduler.Refused.At(place, classKey+" is "+class+", which is none of Hadoop's schedulers", mend))
	default:
		r.Findings = append(r.Findings, scheduler.NotSimulated.At(place, class+" is checked as Hadoop's own Fair Scheduler", "none is needed"))
	}
	return true, nil
}

// placeOfSettings returns where a scheduler is configured, if it is.
func (r *reviewer) placeOfSettings(fileName, keyPrefix string) input.Place {
	keys := r.properties.Keys()
	if index := slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(key, keyPrefix) }); index >= 0 {
		return placeOf(r.properties, keys[index])
	}
	if r.confHas(fileName) {
		return input.Place{File: r.confPath(fileName), Line: 1}
	}
	return input.Place{}
}
