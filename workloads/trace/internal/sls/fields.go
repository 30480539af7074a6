package sls

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// fields is an object's members, by their names in lower case. Those that are read are taken out, so that the rest can be
// named. It is no map, since a trace has millions of objects with a handful of members each.
type fields []field

type field struct {
	key   string
	value gjson.Result
}

// of replaces the members with those of an object that are not null.
func (f *fields) of(object gjson.Result) *fields {
	*f = (*f)[:0]
	object.ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.Null {
			*f = append(*f, field{strings.ToLower(key.Str), value})
		}
		return true
	})
	return f
}

// get returns the last value of a key.
func (f *fields) get(key string) gjson.Result {
	for i := len(*f) - 1; i >= 0; i-- {
		if (*f)[i].key == key {
			return (*f)[i].value
		}
	}
	return gjson.Result{}
}

func (f *fields) take(key string) (gjson.Result, string) {
	value := f.get(key)
	if value.Exists() {
		*f = slices.DeleteFunc(*f, func(each field) bool { return each.key == key })
	}
	return value, key
}

// rest returns the keys that have not been taken, sorted.
func (f *fields) rest() (keys []string) {
	for _, each := range *f {
		keys = append(keys, each.key)
	}
	slices.Sort(keys)
	return keys
}
