package capacity

import (
	"slices"

	"yarnsim/internal/input"
)

// origin tells where a queue's setting comes from. If nothing sets it, it is the default, and has only the key that would.
type origin struct {
	key, value string
	place      input.Place
	set        bool
	// inheritedFrom is the ancestor whose setting it is, or nil.
	inheritedFrom *queue
}

var (
	// settingsForAllQueues fall back on the same name without a queue.
	settingsForAllQueues = []string{
		"minimum-user-limit-percent", "user-limit-factor", "maximum-am-resource-percent", "max-parallel-apps", "maximum-applications",
	}
	inheritedSettings = []string{
		"state", labelsSetting, "default-node-label-expression", "maximum-allocation", "maximum-allocation-mb",
		"maximum-allocation-vcores", "disable_preemption", "intra-queue-preemption.disable_preemption",
	}
)

// originOf takes a setting as it is spelt after the queue's path, such as "maximum-capacity".
func (s *capacityScheduler) originOf(q *queue, setting string) origin {
	k := s.source.keysOf(q)
	found := k.originAt(k.key(setting))
	inherits := slices.Contains(inheritedSettings, setting) || setting == "ordering-policy" && !q.leaf
	switch {
	case q.dynamic && q.leaf && k.isOverruled(setting):
		return origin{key: keyPrefix + q.parent.path + "." + dynamicSettings + "leaf-template." + setting}
	case found.set:
	case setting == "maximum-applications" && k.appsPerQueue > 0:
		return k.originAt(keyPrefix + "global-queue-max-application")
	case slices.Contains(settingsForAllQueues, setting) && k.Has(keyPrefix+setting):
		return k.originAt(keyPrefix + setting)
	case inherits && q.parent != nil && (setting != "default-node-label-expression" || q.hasDefaultLabel):
		if above := s.originOf(q.parent, setting); above.set {
			if above.inheritedFrom == nil {
				above.inheritedFrom = q.parent
			}
			return above
		}
	}
	return found
}

func (src *source) originAt(key string) origin {
	value, set := src.Raw(key)
	return origin{key: key, value: value, place: src.Place(key), set: set}
}
