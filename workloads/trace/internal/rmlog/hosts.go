package rmlog

import (
	"bytes"
	"maps"
	"slices"
)

const maxHosts = 1_000_000

func (r *reader) nodeRegistered(m message) error {
	host, _, _ := bytes.Cut(word(m.after), []byte("("))
	r.sawNode(host)
	return nil
}

func (r *reader) rackResolved(m message) error {
	host, rack := change(m.after)
	if hasPrefix(rack, "/") && len(r.hosts) < maxHosts {
		r.hosts[string(host)] = string(rack)
	}
	return nil
}

// sawNode takes "host" or "host:port".
func (r *reader) sawNode(address []byte) {
	if colon := bytes.LastIndexByte(address, ':'); colon >= 0 {
		address = address[:colon]
	}
	if _, known := r.hosts[string(address)]; !known && len(address) > 0 && len(r.hosts) < maxHosts {
		r.hosts[string(address)] = ""
	}
}

func (r *reader) reportHosts() {
	for _, host := range slices.Sorted(maps.Keys(r.hosts)) {
		if rack := r.hosts[host]; rack != "" {
			host = rack + "/" + host
		}
		r.sink.SawHost(host)
	}
}
