package reports

import (
	"math"
	"strconv"
	"time"

	"yarnsim/sim/result"
)

// metricCell spells a metric's value in its unit, or a blank for nil.
func metricCell(value *float64, unit result.Unit) Cell {
	switch {
	case value == nil:
		return Blank()
	case unit == result.Fraction:
		return Fraction(*value)
	case unit == result.Milliseconds:
		return Span(*value, time.Millisecond)
	case unit == result.Microseconds:
		return Span(*value, time.Microsecond)
	}
	return Figure(*value, strconv.FormatFloat(math.Round(*value*10)/10, 'f', -1, 64))
}

func yesOrNo(yes bool) Cell {
	if yes {
		return Text("yes")
	}
	return Text("no")
}
