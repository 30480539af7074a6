package cli

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"yarnsim/clock"
	"yarnsim/internal/input"
	"yarnsim/scheduler/script"
	"yarnsim/sim/scenario"
)

func (env Environment) scriptCommand() *cli.Command {
	return &cli.Command{
		Name: "script", Usage: "run a script of scheduler calls, and print the transcript that Hadoop would", ArgsUsage: "[FILE]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "time", Usage: "print only the time spent in the calls, by verb"},
			&cli.BoolFlag{Name: "why", Usage: "give the reason for each refusal on standard error"},
		},
		Action: env.script,
	}
}

func (env Environment) script(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("script takes one file, or reads standard input")
	}
	player := script.Player{Choose: scenario.ScriptScheduler}
	if c.Bool("time") {
		player.Stopwatch = clock.Real()
	}
	if c.Bool("why") {
		player.Why = func(reason string) { env.say("%s", reason) }
	}
	return input.Walk(cmp.Or(c.Args().First(), "-"), env.Stdin, func(file input.File) error {
		return player.Play(file.Name, file, env.Stdout)
	})
}
