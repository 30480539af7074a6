package scenario

import "yarnsim/sim"

// costs returns nil for the defaults.
func (b *builder) costs() (sim.Costs, error) { return nil, nil }
