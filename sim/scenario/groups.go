package scenario

import (
	"fmt"
	"regexp"
	"strings"

	"yarnsim/internal/units"
)

const groupsKey = "hadoop.user.group.static.mapping.overrides"

var groupRulePattern = regexp.MustCompile(`["'](primaryGroup|secondaryGroupExistingQueue)["']`)

// guessGroups gives each user whose groups are not known one of their own name, as Linux does. A real cluster asks
// its directory, and Hadoop rejects every app of a user without groups that reaches a rule which places by group.
func (b *builder) guessGroups() {
	if !groupRulePattern.Match(b.schedulerFile.Text) {
		return
	}
	mapping, _ := b.properties.Get(groupsKey)
	known := map[string]bool{}
	for entry := range strings.SplitSeq(mapping, ";") {
		user, _, _ := strings.Cut(entry, "=")
		known[user] = true
	}
	entries := []string{mapping}
	for _, principal := range b.trace.Users {
		user, _, _ := strings.Cut(strings.ReplaceAll(principal, "/", "@"), "@")
		if !known[user] && user != "" && !strings.ContainsAny(user, "=;, $") {
			known[user], entries = true, append(entries, user+"="+user)
		}
	}
	if len(entries) > 1 {
		b.properties = b.properties.With(groupsKey, strings.Join(entries, ";"), "the default")
		b.assume(fmt.Sprintf("a user of unknown groups has only a group of their own name (%s); give the real ones in %s",
			units.Count(len(entries)-1, "user"), groupsKey))
	}
}
