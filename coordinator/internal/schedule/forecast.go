package schedule

import "time"

// A forecast estimates an experiment's time left from its recent rate of rows. That is a fair
// measure because its replications take turns, so each stretch holds the same mix of conditions.
type forecast struct{ marks []mark }

type mark struct {
	time     time.Time
	rowsLeft int
}

func (f *forecast) begin(now time.Time, rowsLeft int) {
	if len(f.marks) == 0 {
		f.marks = []mark{{now, rowsLeft}}
	}
}

func (f *forecast) observe(now time.Time, rowsLeft int) {
	const kept = 30
	if n := len(f.marks); n == 0 || now.Sub(f.marks[n-1].time) >= time.Second {
		f.marks = append(f.marks[max(0, n+1-kept):], mark{now, rowsLeft})
	}
}

// extend takes in further rows, and keeps the rate.
func (f *forecast) extend(rows int) {
	for i := range f.marks {
		f.marks[i].rowsLeft += rows
	}
}

// secondsLeft returns nil until rows have been finished. It counts down while the next row is on
// time, however long rows take, and rises once that row is late.
func (f *forecast) secondsLeft(now time.Time, rowsLeft int) *float64 {
	marks := f.marks
	if len(marks) == 1 {
		marks = []mark{marks[0], {now, rowsLeft}}
	}
	if len(marks) == 0 || marks[0].rowsLeft <= marks[len(marks)-1].rowsLeft {
		return nil
	}
	first, last := marks[0], marks[len(marks)-1]
	span, since := last.time.Sub(first.time), now.Sub(last.time)
	onTime := min(since, span/time.Duration(len(marks)-1))
	perRow := (span + since - onTime).Seconds() / float64(first.rowsLeft-last.rowsLeft)
	return new(max(0, perRow*float64(last.rowsLeft)-onTime.Seconds()))
}
