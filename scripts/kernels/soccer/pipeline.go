package main

import "iter"

// pipeline writes the code of n tasks as a software pipeline. Task i starts one round after task i−1,
// and each round writes every running task up to its next call of wait. So the instructions that
// need a root or a quotient come long after it, with other tasks' work between, and do not stall the
// processor. Tasks pass each wait in order, which keeps sums in the plain model's order.
func pipeline(n int, task func(i int, wait func())) {
	var running []func() (struct{}, bool)
	for i := 0; i < n || len(running) > 0; i++ {
		if i < n {
			// Every task runs to its end, so none needs stopping.
			resume, _ := iter.Pull(func(yield func(struct{}) bool) {
				task(i, func() { yield(struct{}{}) })
			})
			running = append(running, resume)
		}
		unfinished := running[:0]
		for _, resume := range running {
			if _, more := resume(); more {
				unfinished = append(unfinished, resume)
			}
		}
		running = unfinished
	}
}
