package worker

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
)

// cores returns how many cores the process was given. It is read once, before spareProcessor moves GOMAXPROCS.
var cores = sync.OnceValue(func() int {
	quota, _ := os.ReadFile("/sys/fs/cgroup/cpu.max")
	return coresGiven(runtime.GOMAXPROCS(0), string(quota), cmp.Or(os.Getenv("SLURM_CPUS_PER_TASK"), os.Getenv("SLURM_CPUS_ON_NODE")))
})

// coresGiven corrects GOMAXPROCS, which follows the affinity mask and the container's quota, where it errs:
// it is 2 under a quota of one core, and some Slurm clusters allot cores without a mask.
func coresGiven(procs int, quota, slurm string) int {
	var runTime, period int
	if _, err := fmt.Sscan(quota, &runTime, &period); err == nil && runTime <= period {
		return 1
	}
	if allotted, err := strconv.Atoi(slurm); err == nil && allotted > 0 {
		return min(procs, allotted)
	}
	return procs
}

// spareProcessor leaves Go's scheduler one processor beyond the threads. Without it each message waits for a
// thread to be pre-empted, which takes 10 ms: as long as a batch.
func spareProcessor(threads int) {
	if want := min(threads, cores()) + 1; runtime.GOMAXPROCS(0) < want {
		runtime.GOMAXPROCS(want)
	}
}
