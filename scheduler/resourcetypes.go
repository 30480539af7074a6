package scheduler

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"yarnsim/scheduler/internal/java"
)

// ResourceTypes names a cluster's resource types by index: "memory-mb", "vcores", then any further ones.
type ResourceTypes []string

// Index returns the index of a type, and false if the cluster has none of that name.
func (t ResourceTypes) Index(name string) (int, bool) {
	index := slices.Index(t, name)
	return index, index >= 0
}

// Each returns the resource that has amount(index) of every type.
func (t ResourceTypes) Each(amount func(index int) int64) Resource {
	r := Resource{MB: amount(Memory), VCores: amount(VCores)}
	if len(t) > 2 {
		r.further = pack(len(t)-2, func(i int) int64 { return amount(i + 2) })
	}
	return r
}

// Format spells a size as call scripts do: MB/VCORES, then the further types that are not zero, by name.
func (t ResourceTypes) Format(r Resource) string {
	text := strconv.FormatInt(r.MB, 10) + "/" + strconv.FormatInt(min(r.VCores, math.MaxInt32), 10)
	if r.Types() == 2 {
		return text
	}
	for _, name := range slices.SortedFunc(slices.Values(t[2:]), java.CompareText) {
		if amount := r.Get(slices.Index(t, name)); amount != 0 {
			text += "," + name + "=" + strconv.FormatInt(amount, 10)
		}
	}
	return text
}

// Parse reads what Format writes.
func (t ResourceTypes) Parse(text string) (Resource, error) {
	basic, further, _ := strings.Cut(text, ",")
	mbText, vcoresText, _ := strings.Cut(basic, "/")
	mb, mbErr := strconv.ParseInt(mbText, 10, 64)
	vcores, vcoresErr := strconv.ParseInt(vcoresText, 10, 32)
	if mbErr != nil || vcoresErr != nil {
		return Resource{}, fmt.Errorf("size %q is not MB/VCORES, such as 4096/2", text)
	}
	r := Resource{MB: mb, VCores: vcores}
	for further != "" {
		var part string
		part, further, _ = strings.Cut(further, ",")
		name, amountText, _ := strings.Cut(part, "=")
		index, known := t.Index(name)
		amount, err := strconv.ParseInt(amountText, 10, 64)
		if !known || err != nil {
			return Resource{}, fmt.Errorf("in size %q, %q is not TYPE=N with a type of yarn.resource-types", text, part)
		}
		r = r.With(index, amount)
	}
	return r, nil
}
