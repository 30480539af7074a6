package result

// Final is the state of a cluster at the end of a run, as its ResourceManager would publish it.
type Final struct{}
