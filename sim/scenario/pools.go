package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarnsim/internal/units"
	"yarnsim/sim"
	"yarnsim/sim/internal/autoscale"
)

const drainTimeoutKey = "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs"

// PoolBounds is how many nodes a pool may have, by its own keys and its policy's.
type PoolBounds struct {
	Name     string
	Min, Max int
}

// addPools makes all nodes that the pools may have. Those that they start with are numbered first, and so as plain nodes would be.
func (b *builder) addPools(config *sim.Config) error {
	b.readDrainTimeout(config)
	if price, given := b.spec.one("node-price"); given {
		if err := readPrice(price.text, &config.NodePrice); err != nil {
			return price.errorf("%w", err)
		}
	}
	specs, err := poolReader{b.configuration}.poolSpecs()
	if err != nil {
		return err
	}
	var bounds []autoscale.Pool
	for _, p := range specs {
		if err := p.check(); err != nil {
			return err
		}
		bounds = append(bounds, autoscale.Pool{
			Name: p.Name, Node: autoscale.Amount{MB: p.like.Size.MB, VCores: p.like.Size.VCores}, Min: p.min, Max: p.max, Units: p.units,
			Spot: p.LoseEvery > 0 || strings.Contains(strings.ToLower(p.Name), "spot"),
		})
	}
	if config.Autoscalers, err = b.readPolicies(bounds); err != nil {
		return err
	}
	plainNodes := len(config.Nodes)
	total := len(b.nodes.nodeNamed)
	for i, p := range specs {
		if err := b.settlePool(p, bounds[i], config); err != nil {
			return err
		}
		total += p.places()
		if total > maxNodes {
			return p.place.errorf("with the pool %s, the cluster could have more nodes than the limit of %d", p.Name, maxNodes)
		}
		if err := checkMemoryFor(total); err != nil {
			return p.place.errorf("%w", err)
		}
		p.Nodes = b.nodes.newNodes(p.start, p.like)
		config.Nodes = append(config.Nodes, p.Nodes...)
	}
	for _, p := range specs {
		p.Nodes = append(p.Nodes, b.nodes.newNodes(p.places()-p.start, p.like)...)
		config.Pools = append(config.Pools, p.Pool)
		b.poolBounds = append(b.poolBounds, PoolBounds{p.Name, p.min, p.max})
	}
	if total == 0 {
		return specs[0].place.errorf("the cluster can never have a node")
	}
	b.warnOfUnpriced(config, plainNodes)
	return b.err
}

// readDrainTimeout follows Hadoop, where 0 is at once and a negative number never.
func (c *configuration) readDrainTimeout(config *sim.Config) {
	if strings.TrimSpace(c.setting(drainTimeoutKey)) != "" {
		config.DrainTimeout = cmp.Or(time.Duration(c.number(-1<<31, drainTimeoutKey))*time.Second, time.Nanosecond)
	}
}

// places allows for nodes that were lost without notice, and that YARN still counts while others replace them.
func (p *poolSpec) places() int {
	if p.LoseEvery > 0 && p.Notice == 0 {
		return 2 * p.max
	}
	return p.max
}

func (p *poolSpec) check() error {
	if _, hasShape := p.given["shape"]; !hasShape {
		return p.place.errorf("the pool %s needs a shape, as in %s", p.Name, poolExample)
	}
	if p.min > p.max {
		return cmp.Or(p.given["max"], p.given["min"]).errorf("the pool %s has a min of %d, above its max of %d", p.Name, p.min, p.max)
	}
	if start, given := p.given["start"]; given && (p.start < p.min || p.start > p.max) {
		return start.errorf("the pool %s starts with %d nodes, which is outside its min and max", p.Name, p.start)
	}
	return nil
}

// settlePool takes the bounds that the policies have left a pool.
func (b *builder) settlePool(p *poolSpec, bounds autoscale.Pool, config *sim.Config) error {
	if bounds.Max == autoscale.Unbounded {
		return p.place.errorf("the pool %s needs a max, or a count if it is fixed", p.Name)
	}
	p.min = bounds.Min
	p.max = bounds.Max
	p.start = min(max(p.start, p.min), p.max)
	if _, given := p.given["boot"]; !given && (p.min < p.max || p.LoseEvery > 0) {
		b.assume(fmt.Sprintf("a node of the pool %s joins %s after its launch (boot)", p.Name, units.Duration(defaultBoot)))
	}
	if p.like.Label != "" && p.min < p.max {
		b.warn(p.given["label"].place.Sprintf("autoscalers see the demand of the whole cluster, so they scale the pool %s for apps that may not use its label", p.Name))
	}
	if p.LoseEvery == 0 {
		for _, key := range []string{"wave", "notice", "replace-after"} {
			if given, isGiven := p.given[key]; isGiven && p.given["lose-every"].text == "" {
				b.warn(given.place.Sprintf("%s has no effect without lose-every", key))
			}
		}
		return nil
	}
	if _, given := p.given["notice"]; !given {
		b.assume(fmt.Sprintf("a node of the pool %s is lost with %s of notice (notice)", p.Name, units.Duration(defaultNotice)))
	}
	if losses := config.LastSubmission.Seconds() / p.LoseEvery.Seconds() / cmp.Or(p.Wave, 1) * float64(p.places()); losses > maxCrashes {
		return p.given["lose-every"].errorf("about %.0f draws of losses would come before the last job, more than the limit of %d", losses, maxCrashes)
	}
	return nil
}

func (b *builder) warnOfUnpriced(config *sim.Config, plainNodes int) {
	var unpriced []string
	for _, p := range config.Pools {
		if p.Price == 0 && len(p.Nodes) > 0 {
			unpriced = append(unpriced, "the pool "+p.Name)
		}
	}
	if plainNodes > 0 && config.NodePrice == 0 {
		unpriced = append(unpriced, "the "+units.Count(plainNodes, "node")+" outside pools (--node-price gives one, and --nodes 0 drops them)")
	}
	if len(unpriced) > 0 && (config.NodePrice > 0 || slices.ContainsFunc(config.Pools, func(p sim.Pool) bool { return p.Price > 0 })) {
		b.warn("the cost leaves out what has no price: " + strings.Join(unpriced, ", "))
	}
}

// nodeLists returns every list of nodes, present and to come.
func nodeLists(config *sim.Config) []*[]sim.Node {
	lists := []*[]sim.Node{&config.Nodes}
	for i := range config.Events {
		lists = append(lists, &config.Events[i].Nodes)
	}
	for i := range config.Pools {
		lists = append(lists, &config.Pools[i].Nodes)
	}
	return lists
}

// possibleNodes returns those that the cluster starts with, and those of its pools.
func possibleNodes(config *sim.Config) []sim.Node {
	nodes := slices.Clip(config.Nodes)
	for _, p := range config.Pools {
		nodes = append(nodes, p.Nodes...)
	}
	return nodes
}

// HasBill reports whether the scenario, or any of its sub-clusters, has a pool or a price.
func (s Spec) HasBill() bool { return s.hasAnywhere("pool") || s.hasAnywhere("node-price") }

func (s Spec) hasAnywhere(option string) bool {
	for key, values := range s.values {
		if optionOf(key) == option && len(values) > 0 {
			return true
		}
	}
	return false
}
