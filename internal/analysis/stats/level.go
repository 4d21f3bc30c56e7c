package stats

// LevelRule states the rule of [LevelsOff].
const LevelRule = "A curve levels off where its moving mean (over a twentieth of the run) has first come 95% of the way " +
	"from its start to the mean of its last tenth. If that is in the last fifth, it is still changing."

// WideRatio is the ratio of largest to smallest beyond which values are better read as logarithms.
const WideRatio = 1e4

// ShortestCurve is the number of points that [LevelsOff] needs.
const ShortestCurve = 10

// LevelsOff returns the index at which a curve levels off by [LevelRule], or false if it does not.
func LevelsOff(curve []float64) (int, bool) {
	n := len(curve)
	if n < ShortestCurve {
		return 0, false
	}
	change := mean(curve[n-n/10:])/2 - curve[0]/2 // halves, whose difference cannot overflow
	for i := range n - n/5 {
		reach := min(n/40, i)
		if moved := mean(curve[i-reach:i+reach+1])/2 - curve[0]/2; change == 0 || moved/change >= 0.95 {
			return i, true
		}
	}
	return 0, false
}
