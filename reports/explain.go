package reports

import (
	"fmt"
	"strings"
	"time"

	"yarnsim/internal/advise"
)

// Explanation returns the report of explain.
func Explanation(e *advise.Explanation) Page {
	page := Page{{Notes: []string{e.Headline}}}
	timeline := Section{Title: "Timeline"}
	for _, entry := range e.Timeline {
		timeline.Notes = append(timeline.Notes, fmt.Sprintf("%8s  %s", spellSpan(float64(entry.FromMs), time.Millisecond), entry.Text))
		for _, line := range entry.Lines {
			timeline.Notes = append(timeline.Notes, strings.Repeat(" ", 12)+line)
		}
	}
	if len(timeline.Notes) > 0 {
		page = append(page, timeline)
	}
	for _, example := range e.Examples {
		section := Section{Title: example.Text}
		for _, line := range example.Lines {
			section.Notes = append(section.Notes, "  "+line)
		}
		page = append(page, section)
	}
	trials := Section{Title: "Changes tried, each in a run of its own"}
	for i, trial := range e.Trials {
		trials.Notes = append(trials.Notes, fmt.Sprintf("%3d. %s", i+1, trial.Flags), "     "+trialText(e, &trial))
	}
	if len(trials.Notes) > 0 {
		if e.Untried > 0 {
			trials.Notes = append(trials.Notes, fmt.Sprintf("     Suggested and not run: %d more. Raise --tries for those.", e.Untried))
		}
		page = append(page, trials)
	}
	return append(page, Section{Notes: []string{e.Advice}})
}

func trialText(e *advise.Explanation, trial *advise.Trial) string {
	verdict := "Little or no help"
	switch {
	case trial.Error != "":
		return "Could not be run: " + trial.Error
	case trial.Helps:
		verdict = "Helps"
	case trial.Harms:
		verdict = "Makes it worse"
	}
	return fmt.Sprintf("%s. %s: %s. Others: %s.", verdict, e.Name, trial.Effect, trial.Price)
}

// ExplanationTable has a row for each milestone, for each reason of each wait, and for each change tried.
func ExplanationTable(e *advise.Explanation) Table {
	table := Table{Header: []string{"event", "name", "from_ms", "to_ms", "waited_ms", "reason", "text", "detail"}}
	addEntry := func(entry advise.Entry, event string) {
		row := func(waited Cell, reason string) {
			table.Rows = append(table.Rows, []Cell{
				Text(event), Text(entry.App), Count(entry.FromMs), Count(entry.ToMs), waited, Text(reason), Text(entry.Text), Text(strings.Join(entry.Lines, " ")),
			})
		}
		if event != "wait" {
			row(Blank(), "")
			return
		}
		for _, each := range entry.Reasons {
			row(Count(each.Ms), each.Reason.String())
		}
	}
	for _, entry := range e.Timeline {
		addEntry(entry, entry.Event)
	}
	if len(e.Timeline) == 0 {
		for _, each := range e.Reasons {
			table.Rows = append(table.Rows, []Cell{Text("wait"), Text(e.Name), Blank(), Blank(), Count(each.Ms), Text(each.Reason.String()), Text(""), Text("")})
		}
	}
	for _, example := range e.Examples {
		addEntry(example, "example")
	}
	for _, trial := range e.Trials {
		waited := Count(trial.After.WaitedMs)
		if trial.Error != "" {
			waited = Blank()
		}
		table.Rows = append(table.Rows, []Cell{
			Text("change"), Text(e.Name), Blank(), Blank(), waited, Text(trial.After.Reason), Text("with " + trial.Flags), Text(trialText(e, &trial)),
		})
	}
	return table
}
