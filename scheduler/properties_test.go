package scheduler

import (
	"errors"
	"strings"
	"testing"
)

func siteFile(body string) File {
	return File{Name: "site.xml", Text: []byte(`<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + body + "</configuration>")}
}

func TestPropertiesAsHadoopReadsThem(t *testing.T) {
	include := func(_, href string) (File, error) {
		if href != "more.xml" {
			return File{}, errors.New("no such file")
		}
		return File{Name: href, Text: siteFile(`<property name="included" value="yes"/>`).Text}, nil
	}
	properties, err := Properties{}.WithFile(siteFile(`
		<property><name> kind </name><value>disk</value><final>true</final></property>
		<property><name>kind</name><value>ignored</value></property>
		<property><name>size.disk</name><value>9</value></property>
		<property><name>nested</name><value>${size.${kind}}0</value></property>
		<property><name>itself</name><value>${itself}</value></property>
		<property><name>unknown</name><value>${kind}/${nobody}</value></property>
		<property><name>stock</name><value>${yarn.scheduler.minimum-allocation-mb}</value></property>
		<property><name>environment</name><value>${env.HEAP:-512}</value></property>
		<xi:include href="more.xml"/>
		<xi:include href="absent.xml"><xi:fallback><property name="fallen" value="back"/></xi:fallback></xi:include>`), include)
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"kind": "disk", "nested": "90", "itself": "${itself}", "unknown": "disk/${nobody}", "stock": "1024",
		"environment": "512", "included": "yes", "fallen": "back",
	} {
		if got, _ := properties.Get(key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if got, _ := properties.With("kind", "tape", "--set").Get("kind"); got != "tape" {
		t.Errorf("an override of a final key gave %q", got)
	}
	if file, line := properties.Source("nested"); file != "site.xml" || line != 5 {
		t.Errorf("nested is said to come from %s:%d", file, line)
	}
}

func TestIncludeOfItselfIsRefused(t *testing.T) {
	file := siteFile(`<xi:include href="site.xml"/>`)
	_, err := Properties{}.WithFile(file, func(string, string) (File, error) { return file, nil })
	if err == nil || !strings.Contains(err.Error(), "includes itself") {
		t.Errorf("got %v", err)
	}
}

func TestIncludesAreBoundedInAll(t *testing.T) {
	large := File{Name: "large.xml", Text: []byte("<a/>" + strings.Repeat(" ", 1<<20))}
	_, err := Properties{}.WithFile(siteFile(strings.Repeat(`<xi:include href="large.xml"/>`, 70)), func(string, string) (File, error) { return large, nil })
	if err == nil || !strings.Contains(err.Error(), "site.xml:1: the included files come to more than") {
		t.Errorf("got %v", err)
	}
}

// Every include is of the second text, under the name that it asks for.
func FuzzIncludesAndVariables(f *testing.F) {
	f.Add(string(siteFile(`<property name="a" value="${b}${b}" final="true"/><xi:include href="x"><xi:fallback/></xi:include>`).Text),
		`<property><name>b</name><value>${env.C:-${a}}</value></property>`)
	f.Fuzz(func(t *testing.T, text, included string) {
		properties, err := Properties{}.WithFile(File{Name: "site.xml", Text: []byte(text)}, func(_, href string) (File, error) {
			return File{Name: "site.xml/" + href, Text: []byte(included)}, nil
		})
		if err != nil && !strings.HasPrefix(err.Error(), "site.xml") {
			t.Errorf("the error names no file: %v", err)
		}
		for _, key := range properties.Keys() {
			if value, _ := properties.Get(key); len(value) > maxValueBytes+len(text)+len(included) {
				t.Errorf("%s has grown to %d bytes", key, len(value))
			}
		}
	})
}
