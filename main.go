package main

import (
	"fmt"
	"os"

	"yarnsim/scheduler"
	"yarnsim/scheduler/fair"
	"yarnsim/scheduler/script"
)

func main() {
	p := script.Player{Audit: true, Choose: func(scheduler.Properties) (scheduler.Factory, string, error) { return fair.New, fair.FileName, nil }}
	if err := p.Play("-", os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}
