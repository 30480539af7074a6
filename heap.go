package main

// prepareHeap returns a block to keep alive.
//
// A run makes much short-lived garbage beside a small heap. Never collecting below the size that this untouched block
// gives the heap buys time cheaply, and keeps parallel runs from stopping each other.
func prepareHeap() []byte {
	floor := make([]byte, 64<<20)
	useHugePages()
	return floor
}
