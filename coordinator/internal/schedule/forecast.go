package schedule

import "time"

// A forecast estimates an experiment's time left from its recent rate of work, counted as in workLeft. That is a
// fair measure because its replications take turns, so each stretch of time holds the same mix of conditions.
// Work that a replication is spared by ending early is not counted as done.
type forecast struct {
	done  int
	marks []mark
}

// A mark is how much work was done at a moment.
type mark struct {
	time time.Time
	done int
}

func (f *forecast) begin(now time.Time) {
	if len(f.marks) == 0 {
		f.marks = []mark{{now, f.done}}
	}
}

// observe takes in work that has just been finished.
func (f *forecast) observe(now time.Time, work int) {
	const kept = 30
	f.done += work
	if n := len(f.marks); n == 0 || now.Sub(f.marks[n-1].time) >= time.Second {
		f.marks = append(f.marks[max(0, n+1-kept):], mark{now, f.done})
	}
}

// secondsLeft returns nil until rows have been finished. It counts down while the next row is on
// time, however long rows take, and rises once that row is late.
func (f *forecast) secondsLeft(now time.Time, workLeft int) *float64 {
	marks := f.marks
	if len(marks) == 1 {
		marks = []mark{marks[0], {now, f.done}}
	}
	if len(marks) == 0 || marks[0].done == marks[len(marks)-1].done {
		return nil
	}
	first, last := marks[0], marks[len(marks)-1]
	span, since := last.time.Sub(first.time), now.Sub(last.time)
	onTime := min(since, span/time.Duration(len(marks)-1))
	secondsPerUnit := (span + since - onTime).Seconds() / float64(last.done-first.done)
	leftAtLast := workLeft + f.done - last.done
	return new(max(0, secondsPerUnit*float64(leftAtLast)-onTime.Seconds()))
}
