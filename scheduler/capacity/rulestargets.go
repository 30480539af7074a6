package capacity

import (
	"fmt"
	"slices"
	"strings"

	"yarnsim/scheduler/internal/java"
	"yarnsim/scheduler/internal/site"
)

// splitPath cuts at the last dot. A name without one has no parent.
func splitPath(path string) (parent, name string) {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return "", path
	}
	return java.Trim(path[:dot]), java.Trim(path[dot+1:])
}

func hasEmptyPart(path string) bool { return slices.Contains(strings.Split(path, "."), "") }

// managesChildren is true of an auto-create-child-queue parent.
func (s *capacityScheduler) managesChildren(r *site.Reader, q *queue) bool {
	return q != nil && !q.leaf && isOn(r, keyPrefix+q.path+".auto-create-child-queue.enabled")
}

// growsFreely is true of an auto-queue-creation-v2 parent.
func (s *capacityScheduler) growsFreely(r *site.Reader, q *queue) bool {
	return q != nil && !q.leaf && (q.dynamic || isOn(r, keyPrefix+q.path+".auto-queue-creation-v2.enabled"))
}

// isOn does not warn, since it is asked at each submission.
func isOn(r *site.Reader, key string) bool {
	text, _ := r.Raw(key)
	return strings.EqualFold(java.Trim(text), "true")
}

// fromRoot spells out the first part of a path, which may be any queue's short name.
func (s *capacityScheduler) fromRoot(path string) (string, error) {
	first, _, _ := strings.Cut(path, ".")
	q := s.queueNamed(first)
	if q == nil {
		return "", s.noSuchQueue(first)
	}
	return q.path + path[len(first):], nil
}

func (s *capacityScheduler) resolveTarget(path string, mayCreate bool) (string, error) {
	if parent, name := splitPath(path); parent != "" {
		path = parent + "." + name
	}
	return s.findTarget(s.access.settings, path, mayCreate)
}

// findTarget returns the full path of a leaf that exists, or that seems creatable with at most one new parent.
func (s *capacityScheduler) findTarget(r *site.Reader, path string, mayCreate bool) (string, error) {
	if hasEmptyPart(path) {
		return "", fmt.Errorf("the path %q has an empty part", path)
	}
	path, err := s.fromRoot(path)
	if err != nil {
		return "", err
	}
	parentPath, _ := splitPath(path)
	grandparentPath, _ := splitPath(parentPath)
	switch q, parent := s.queueNamed(path), s.queueNamed(parentPath); {
	case q != nil && !q.leaf:
		return "", fmt.Errorf("queue %s is not a leaf", path)
	case q != nil:
	case !mayCreate:
		return "", s.noSuchQueue(path)
	case s.managesChildren(r, parent), s.growsFreely(r, parent), parent == nil && s.growsFreely(r, s.queueNamed(grandparentPath)):
	default:
		return "", fmt.Errorf("there is no queue %s, and no parent of it creates queues", path)
	}
	return path, nil
}

// checkTarget checks a rule's target as far as its first variable.
func (s *capacityScheduler) checkTarget(r *site.Reader, pattern string) error {
	parts := java.Split(pattern, ".")
	variable := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(ruleVariables, part) })
	switch variable {
	case -1:
		_, err := s.findTarget(r, strings.Join(parts, "."), true)
		return err
	case 0:
		return nil
	}
	if slices.Contains(parts[:variable], "") {
		return fmt.Errorf("the path %q has an empty part", pattern)
	}
	fixed, err := s.fromRoot(strings.Join(parts[:variable], "."))
	if err != nil {
		return err
	}
	parentPath, _ := splitPath(fixed)
	switch q, parent := s.queueNamed(fixed), s.queueNamed(parentPath); {
	case q != nil && q.leaf:
		return fmt.Errorf("queue %s is a leaf, and can have no children", fixed)
	case q == nil && !s.managesChildren(r, parent) && !s.growsFreely(r, parent):
		return fmt.Errorf("there is no queue %s, and no parent of it creates queues", fixed)
	}
	return nil
}
