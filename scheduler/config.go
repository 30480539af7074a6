package scheduler

// Config is what a scheduler starts from.
type Config struct {
	Properties Properties
	// File is the scheduler's own file, such as fair-scheduler.xml. It is nil if there is none.
	File *File
	// QueueSettings override File, in order.
	QueueSettings []QueueSetting
	// Lenient runs, with a warning, a file that only older Hadoop releases accept.
	Lenient bool
	// Warn hears of settings that have no effect. It may be nil.
	Warn func(message string)
	// Find is set by a Checker. It hears of each warning and each fault, and reading then goes on past faults.
	Find func(finding Finding)
}

// File is the text of a file, with the name that messages give it.
type File struct {
	Name string
	Text []byte
}

// QueueSetting is one override, such as Key "root.etl.weight" and Value "2". Source names it in messages.
type QueueSetting struct {
	Key, Value, Source string
}
