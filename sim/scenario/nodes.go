package scenario

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"yarnsim/internal/heap"
	"yarnsim/internal/units"
	"yarnsim/sim"
	"yarnsim/workloads"
)

const (
	maxNodes     = 1_000_000
	nodesPerRack = 20
	sizeHelp     = "write memory and vcores as 65536/16 or 64g/16, and further types as 64g/16,gpu=2"
)

// shapePattern matches what is meant as a count and a size, and not as the name of a file.
var shapePattern = regexp.MustCompile(`^\s*([+-]?\d+)\s*(?:[xX*×]\s*(.*))?$`)

// inventory makes a scenario's nodes, and knows each by name, whether it is there at the start or added later.
type inventory struct {
	*configuration
	stdin io.Reader

	nodeNamed      map[string]sim.Node
	nodeOrder      []string
	lastNodeNumber int
}

func parseSize(text string) (workloads.Size, error) {
	basic, further, _ := strings.Cut(text, ",")
	memory, vcores, _ := strings.Cut(basic, "/")
	var size workloads.Size
	var mbErr, vcoresErr error
	size.MB, mbErr = units.ParseMB(memory)
	size.VCores, vcoresErr = strconv.ParseInt(strings.TrimSpace(vcores), 10, 32)
	if mbErr != nil || vcoresErr != nil || size.MB < 1 || size.VCores < 1 {
		return size, fmt.Errorf("%q is not the size of a node; %s", text, sizeHelp)
	}
	for part := range strings.FieldsFuncSeq(further, func(r rune) bool { return r == ',' }) {
		name, amountText, _ := strings.Cut(part, "=")
		amount, err := strconv.ParseInt(strings.TrimSpace(amountText), 10, 48)
		if err != nil || amount < 0 {
			return size, fmt.Errorf("%q is not TYPE=N; %s", part, sizeHelp)
		}
		size = size.With(strings.TrimSpace(name), amount)
	}
	return size, nil
}

func spellSize(size workloads.Size) string {
	return units.Memory(size.MB) + " and " + units.Count(size.VCores, "vcore")
}

// configuredNodeSize returns the size of a node whose own is not given, and whether the configuration sets it.
func (inv *inventory) configuredNodeSize() (workloads.Size, bool) {
	const slsMB, slsVCores = 10240, 10
	size := workloads.Size{
		MB:     inv.number(1, "yarn.sls.nm.memory.mb", "yarn.nodemanager.resource.memory-mb"),
		VCores: inv.number(1, "yarn.sls.nm.vcores", "yarn.nodemanager.resource.cpu-vcores"),
	}
	configured := size.MB > 0
	if size.MB == 0 {
		size.MB = slsMB
	}
	if size.VCores == 0 {
		size.VCores = slsVCores
	}
	for _, name := range inv.furtherTypes {
		if amount := inv.number(0, "yarn.sls.nm."+name); amount > 0 {
			size = size.With(name, amount)
		}
	}
	return size, configured
}

func (inv *inventory) defaultNodeSize() workloads.Size {
	size, configured := inv.configuredNodeSize()
	if !configured {
		inv.assume("nodes of unknown size have " + spellSize(size) + ", as in SLS (yarn.sls.nm.memory.mb and .vcores)")
	}
	return size
}

// readNodes takes shapes and node files. Every name is new to the scenario.
func (inv *inventory) readNodes(specs []value) ([]sim.Node, error) {
	var all []sim.Node
	for _, spec := range specs {
		nodes, err := inv.nodesWithSpeed(spec)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			if err := inv.checkTypes(node.Size); err != nil {
				return nil, spec.errorf("%w", err)
			}
		}
		all = append(all, nodes...)
	}
	return all, nil
}

func (inv *inventory) checkTypes(size workloads.Size) error {
	known := 0
	for _, name := range inv.furtherTypes {
		if _, has := size.Further[name]; has {
			known++
		}
	}
	if known < len(size.Further) {
		return errors.New("a node has a resource type that yarn.resource-types does not list; declare it in resource-types.xml or with --set")
	}
	return nil
}

func (inv *inventory) nodesOf(spec value) ([]sim.Node, error) {
	match := shapePattern.FindStringSubmatch(spec.text)
	if match == nil {
		return inv.readNodeFile(spec)
	}
	count, err := strconv.Atoi(match[1])
	if err != nil || count < 1 || count > maxNodes-len(inv.nodeNamed) {
		return nil, spec.errorf("%q has %s nodes; a cluster has from 1 to %d", spec.text, match[1], maxNodes)
	}
	if err := checkMemoryFor(len(inv.nodeNamed) + count); err != nil {
		return nil, spec.errorf("%w", err)
	}
	if match[2] == "" {
		return inv.newNodes(count, sim.Node{Size: inv.defaultNodeSize()}), nil
	}
	var like sim.Node
	like.Size, err = parseSize(shapeLabelPattern.ReplaceAllString(match[2], ""))
	if err != nil {
		return nil, spec.errorf("%w", err)
	}
	for i, label := range shapeLabelPattern.FindAllStringSubmatch(match[2], -1) {
		like.Label = strings.TrimSpace(label[1])
		if like.Label == "" || i > 0 {
			return nil, spec.errorf("in %q a node needs one label or none, as in 10x64g/16,label=gpu", spec.text)
		}
	}
	return inv.newNodes(count, like), nil
}

// newNodes makes nodes of the size, label and speed of another. It names them node1, node2 and so on, in racks /rack1, /rack2 and so on.
func (inv *inventory) newNodes(count int, like sim.Node) []sim.Node {
	nodes := make([]sim.Node, 0, count)
	for len(nodes) < count {
		inv.lastNodeNumber++
		node := sim.Node{
			Name: "node" + strconv.Itoa(inv.lastNodeNumber), Rack: "/rack" + strconv.Itoa((inv.lastNodeNumber-1)/nodesPerRack+1),
			Size: like.Size, Label: like.Label, SharedLabel: like.SharedLabel, Speed: like.Speed,
		}
		if inv.register(node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// register returns false if the name is taken.
func (inv *inventory) register(node sim.Node) bool {
	if _, taken := inv.nodeNamed[node.Name]; taken {
		return false
	}
	inv.nodeNamed[node.Name] = node
	inv.nodeOrder = append(inv.nodeOrder, node.Name)
	return true
}

func rackPath(rack string) string {
	rack = strings.Trim(rack, "/")
	if rack == "" {
		return "/default-rack"
	}
	return "/" + rack
}

// selectNodes takes the names of nodes, and of racks with their slash.
func (inv *inventory) selectNodes(names []value) ([]sim.Node, error) {
	var nodes []sim.Node
	for _, name := range names {
		if node, known := inv.nodeNamed[name.text]; known {
			nodes = append(nodes, node)
			continue
		}
		before := len(nodes)
		for _, candidate := range inv.nodeOrder {
			if node := inv.nodeNamed[candidate]; node.Rack == rackPath(name.text) {
				nodes = append(nodes, node)
			}
		}
		if first := inv.nodeNamed[inv.nodeOrder[0]]; len(nodes) == before {
			return nil, name.errorf("the cluster has no node or rack %q; its first node is %s, in %s", name.text, first.Name, first.Rack)
		}
	}
	return nodes, nil
}

func checkMemoryFor(nodes int) error {
	const bytesPerNode = 2100
	if !heap.MayGrowTo(nodes * bytesPerNode) {
		return fmt.Errorf("%d nodes need about %d MB, and this process may not take so much more; raise its limit (ulimit -v)", nodes, nodes*bytesPerNode>>20)
	}
	return nil
}
