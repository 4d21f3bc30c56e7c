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

// secondsLeft returns nil until rows have been finished.
func (f *forecast) secondsLeft(now time.Time, rowsLeft int) *float64 {
	if len(f.marks) == 0 || f.marks[0].rowsLeft <= rowsLeft {
		return nil
	}
	return new(now.Sub(f.marks[0].time).Seconds() * float64(rowsLeft) / float64(f.marks[0].rowsLeft-rowsLeft))
}
