package xmltree

import (
	"bytes"
	"encoding/xml"
	"strings"
)

// Marshal writes an element with its attributes, children and first run of text, indented.
func Marshal(root *Element) []byte {
	var out bytes.Buffer
	write(&out, root, 0)
	return out.Bytes()
}

func write(out *bytes.Buffer, e *Element, depth int) {
	indent := strings.Repeat("  ", depth)
	out.WriteString(indent + "<" + e.Name)
	for _, attr := range e.Attrs {
		if attr.Name.Space == "" && attr.Name.Local != "xmlns" {
			out.WriteString(" " + attr.Name.Local + `="`)
			escape(out, attr.Value)
			out.WriteString(`"`)
		}
	}
	out.WriteString(">")
	if len(e.Children) == 0 || strings.TrimSpace(e.Text) != "" {
		escape(out, e.Text)
	}
	if len(e.Children) > 0 {
		out.WriteString("\n")
		for _, child := range e.Children {
			write(out, child, depth+1)
		}
		out.WriteString(indent)
	}
	out.WriteString("</" + e.Name + ">\n")
}

func escape(out *bytes.Buffer, text string) {
	_ = xml.EscapeText(out, []byte(text)) // A buffer cannot fail.
}
