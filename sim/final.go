package sim

import "yarnsim/sim/result"

func (r *run) final() result.Final { return result.Final{} }
