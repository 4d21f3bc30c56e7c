package soccer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer"
)

// Four forwards play the control team.
func ExamplePlay() {
	forwards, err := soccer.ParseTeam("gm gm gm gm")
	if err != nil {
		log.Fatal(err)
	}
	fixtures := []soccer.Fixture{{Team: forwards, Points: 10, Seed: 1}}
	games, err := soccer.Play(context.Background(), soccer.DefaultRules(), kernel.Best(), fixtures)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d–%d after %d steps\n", games[0].Scored, games[0].Conceded, games[0].Steps)
	// Output: 5–5 after 5159 steps
}

// A team learns in two calls, the second carrying on from the state that the first returned.
func ExampleTrain() {
	job := soccer.Training{Seed: 1, Games: 5}
	for range 2 {
		trained, err := soccer.Train(context.Background(), soccer.DefaultSettings(), kernel.Best(), []soccer.Training{job})
		if err != nil {
			log.Fatal(err)
		}
		last := trained[0].Games[job.Games-1]
		job.First, job.State = job.First+job.Games, trained[0].State
		fmt.Printf("after %d games: %v, entropy %.3f\n", job.First, last.Team, last.Team.Entropy())
	}
	// Output:
	// after 5 games: bb bg mm gb, entropy 2.000
	// after 10 games: bb bg mm gb, entropy 2.000
}

// The policies that a team has learned play four forwards, step by step.
func ExampleReplay() {
	jobs := []soccer.Training{{Seed: 1, Games: 5}}
	trained, err := soccer.Train(context.Background(), soccer.DefaultSettings(), kernel.Best(), jobs)
	if err != nil {
		log.Fatal(err)
	}
	rules := soccer.DefaultRules()
	if rules.Opponent, err = soccer.ParseTeam("gm gm gm gm"); err != nil {
		log.Fatal(err)
	}
	_, frames, err := soccer.Replay(rules, soccer.Fixture{Team: trained[0].Games[4].Team, Points: 1, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d frames; at 10 s the ball is at %.2f\n", len(frames), frames[200].Ball)
	// Output: 1409 frames; at 10 s the ball is at {-0.35 -0.27}
}

// The paper's section 5 finds this entropy for a goalie and three forwards.
func ExampleTeam_Entropy() {
	control := soccer.ControlTeam()
	fmt.Printf("%v: castes %v, entropy %.3f\n", control, control.Castes(), control.Entropy())
	// Output: gb gm gm gm: castes [[0] [1 2 3]], entropy 0.811
}
