package shortcut

import "yarnsim/scheduler"

// NodeSpan is the nodes from First up to, but not including, End.
type NodeSpan struct{ First, End scheduler.NodeID }

// SpanOf returns the span of one node.
func SpanOf(node scheduler.NodeID) NodeSpan { return NodeSpan{node, node + 1} }

// Len returns the number of nodes.
func (s NodeSpan) Len() int { return int(s.End - s.First) }

// Head returns the first nodes, up to so many.
func (s NodeSpan) Head(count int) NodeSpan {
	return NodeSpan{s.First, s.First + scheduler.NodeID(min(count, s.Len()))}
}
