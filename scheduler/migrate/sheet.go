package migrate

import (
	"fmt"
	"strings"
	"unicode"
)

// Signature stands in every file that a Sheet gives.
const Signature = "Written by yarnsim migrate."

// Sheet is a Hadoop configuration file with comments.
type Sheet struct {
	Title    string
	Settings []Setting
}

// Setting is a property. Why may also cover those that follow it.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Why   string `json:"why,omitempty"`
}

func (s *Sheet) add(key string, value any, why string) {
	s.Settings = append(s.Settings, Setting{key, fmt.Sprint(value), why})
}

// Unlike encoding/xml, this leaves the quotes and lines of JSON readable.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")

// XML returns the file's text.
func (s Sheet) XML() []byte {
	var out strings.Builder
	out.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + comment(Signature+" "+s.Title, "") + "<configuration>\n")
	for _, setting := range s.Settings {
		if setting.Why != "" {
			out.WriteString("\n" + comment(setting.Why, "  "))
		}
		fmt.Fprintf(&out, "  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n", escaper.Replace(setting.Key), escaper.Replace(setting.Value))
	}
	return []byte(out.String() + "</configuration>\n")
}

// comment wraps text, and breaks up the double hyphens that XML forbids there.
func comment(text, indent string) string {
	const width = 110
	for strings.Contains(text, "--") {
		text = strings.ReplaceAll(text, "--", "- -")
	}
	var lines []string
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return indent + "<!-- " + strings.Join(lines, "\n"+indent+"     ") + " -->\n"
}
