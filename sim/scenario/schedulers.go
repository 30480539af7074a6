package scenario

import (
	"fmt"
	"strings"

	"yarnsim/internal/input"
	"yarnsim/scheduler"
	"yarnsim/scheduler/capacity"
	"yarnsim/scheduler/fair"
	"yarnsim/scheduler/script"
)

const classKey = "yarn.resourcemanager.scheduler.class"

// kind is a scheduler that yarnsim can run.
type kind struct {
	name, class string
	fileName    string
	// fileKey is the property that can name the file, and emptyFile stands in where there is none.
	fileKey, emptyFile string
	factory            scheduler.Factory
	export             script.Exporter
	check              scheduler.Checker
	// owns tells the keys of --set that belong to the file from Hadoop properties.
	owns func(key string) bool
}

var fairKind = kind{
	name: "fair", class: fair.Class, fileName: fair.FileName,
	fileKey: "yarn.scheduler.fair.allocation.file", emptyFile: "<allocations/>",
	factory: fair.New, export: fair.Export, check: fair.Lint, owns: fair.Owns,
}

func placeOf(properties scheduler.Properties, key string) input.Place {
	file, line := properties.Source(key)
	return input.Place{File: file, Line: line}
}

// ScriptScheduler chooses as Hadoop does, for a script.Player.
func ScriptScheduler(properties scheduler.Properties) (scheduler.Factory, string, error) {
	class, set := properties.Get(classKey)
	switch class = strings.TrimSpace(class); {
	case class == fair.Class:
		return fair.New, fair.FileName, nil
	case class == capacity.Class || !set:
		return capacity.New, capacity.FileName, nil
	}
	return nil, "", fmt.Errorf("%s is not simulated; set %s to %s or %s", class, classKey, capacity.Class, fair.Class)
}

// chooseScheduler goes by the option, then by yarn-site.xml, and otherwise takes Fair.
func (b *builder) chooseScheduler() error {
	b.kind = fairKind
	if chosen, given := b.spec.one("scheduler"); given {
		if !strings.EqualFold(chosen.text, fairKind.name) {
			return chosen.errorf("scheduler %q is not simulated; there is only fair", chosen.text)
		}
		return nil
	}
	class, set := b.properties.Get(classKey)
	place := placeOf(b.properties, classKey)
	switch class = strings.TrimSpace(class); {
	case class == fairKind.class:
	case !set && b.confHas("capacity-scheduler.xml") && !b.confHas(fairKind.fileName):
		return input.Place{File: b.confPath("capacity-scheduler.xml")}.Errorf(
			"the Capacity Scheduler is not simulated; add --scheduler fair to run the trace under the Fair Scheduler")
	case !set:
	case strings.HasSuffix(class, "FairScheduler"):
		b.warn(place.Sprintf("%s is simulated as Hadoop's own Fair Scheduler", class))
	default:
		return place.Errorf("%s is %q, which is not simulated; add --scheduler fair to run the trace under the Fair Scheduler", classKey, class)
	}
	return nil
}
