package problem

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Whole, cut short or with any one byte changed, a Score must decode as it does with the general decoder.
func TestScoreDecoderEqualsTheGeneralOne(t *testing.T) {
	var outputs [][]byte
	for _, score := range []*broodv1.Score{
		{}, {Fitness: 0.5}, {Fitness: math.Inf(1)}, {Failed: true},
		{Fitness: -1, Metrics: []*broodv1.Metric{{Name: "final_x", Value: 3}, {Name: "zero"}}},
		{Metrics: []*broodv1.Metric{{Name: "é", Value: 1}, {Value: 2}, {Name: strings.Repeat("long", 32)}}},
	} {
		whole, err := proto.Marshal(score)
		if err != nil {
			t.Fatal(err)
		}
		outputs = append(outputs, whole)
		for i := range whole {
			for _, b := range []byte{0, 9, 0x11, 0xff} {
				outputs = append(outputs, whole[:i], slices.Concat(whole[:i], []byte{b}, whole[i+1:]))
			}
		}
	}
	var decoder ScoreDecoder
	for _, output := range outputs {
		var got, want broodv1.Score
		err, wantErr := decoder.Decode(output, &got), proto.Unmarshal(output, &want)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(&got, &want) {
			t.Errorf("%x gives %v (error: %v), want %v (error: %v)", output, &got, err, &want, wantErr)
		}
	}
}

// BenchmarkScores is what a coordinator does with each of a generation's scores: it checks it, and decodes it.
func BenchmarkScores(b *testing.B) {
	for _, metrics := range []int{0, 4} {
		score := &broodv1.Score{Fitness: 0.5}
		for i := range metrics {
			score.Metrics = append(score.Metrics, &broodv1.Metric{Name: fmt.Sprint("metric", i), Value: 1})
		}
		output, population := Encode(score), 100
		b.Run(fmt.Sprint("scanned/metrics=", metrics), func(b *testing.B) {
			for b.Loop() {
				var decoder ScoreDecoder
				for i, scores := 0, make([]broodv1.Score, population); i < population; i++ {
					_, _ = CheckScore(output, Traits{}), decoder.Decode(output, &scores[i])
				}
			}
		})
		b.Run(fmt.Sprint("library/metrics=", metrics), func(b *testing.B) {
			for b.Loop() {
				for i, scores := 0, make([]broodv1.Score, population); i < population; i++ {
					_, _ = ScoreOf(output), proto.Unmarshal(output, &scores[i])
				}
			}
		})
	}
}

func TestScoresAreEncodedAsTheLibraryDoes(t *testing.T) {
	metrics := []*broodv1.Metric{{Name: "zero"}, {Name: "é", Value: math.Copysign(0, -1)}, {Name: strings.Repeat("n", 100), Value: 2}}
	scores := []*broodv1.Score{
		{}, {Fitness: math.Inf(-1)}, {Fitness: 0.5, Metrics: metrics}, {Failed: true, TimedOut: true},
		{Metrics: []*broodv1.Metric{{Name: strings.Repeat("n", 200), Value: 1}}},
	}
	outputs, err := EncodeAll(len(scores), func(i int) proto.Message { return scores[i] })
	for i, score := range scores {
		if err != nil || string(outputs[i]) != string(Encode(score)) {
			t.Errorf("%v is encoded as %x, %v", score, outputs[i], err)
		}
	}
}
