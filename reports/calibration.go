package reports

import (
	"strconv"
	"time"

	"yarnsim/sim/whatif"
)

// Calibration shows by how much each operation's costs were scaled.
func Calibration(c *whatif.Calibration) Page {
	table := Table{Header: []string{"operation", "calls read", "measured mean", "modelled mean", "factor", "basis"}}
	for _, s := range c.Scalings {
		calls, measured, modelled := Blank(), Blank(), Blank()
		if s.Calls > 0 {
			calls, measured = Count(s.Calls), Span(s.MeasuredUs, time.Microsecond)
		}
		if s.ModelledUs > 0 {
			modelled = Span(s.ModelledUs, time.Microsecond)
		}
		factor := Figure(s.Factor, strconv.FormatFloat(s.Factor, 'f', 2, 64))
		table.Rows = append(table.Rows, []Cell{Text(s.Op.String()), calls, measured, modelled, factor, Text(s.Basis)})
	}
	return Page{{Title: "Calibration", Table: table}}
}
