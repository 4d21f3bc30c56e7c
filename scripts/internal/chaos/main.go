// Chaos mistreats a real cluster, and compares its digests with an undisturbed run's. See scripts/chaos.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// An experiment is extended whenever it finishes, so that on any machine it outlasts the faults.
type experiment struct {
	name, text string
	// key grows by step with each extension.
	key        string
	step, size int
	// done is the most progress that has been shown.
	done int
}

func (e *experiment) args(command string) []string {
	return []string{command, e.name + ".yaml", "--set", fmt.Sprintf("%s=%d", e.key, e.size)}
}

var experiments = []*experiment{
	{name: "robots", key: "evolution.generations", step: 10,
		text: "replications: 2\nevolution: {population: 40, epochs: 4}\nsweep: {task: [light-switching, gradient-grey], controller: [static, plastic]}"},
	{name: "learners", key: "soccer.games", step: 20, text: "replications: 4\nsoccer: {points: 4}\nsweep: {reward: [global, local]}"},
	{name: "census", key: "replications", step: 1, text: "census: {points: 3}"},
}

func main() {
	brood := flag.String("brood", "brood", "the program under test")
	short := flag.Bool("short", false, "stop after 12 kills, not 60")
	seed := flag.Uint64("seed", rand.Uint64N(1e6), "decides the faults, though not what they hit")
	flag.Parse()
	log.SetFlags(log.Ltime)
	kills := 60
	if *short {
		kills = 12
	}
	dir, err := os.MkdirTemp("", "brood-chaos")
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("seed %d", *seed)
	if err := run(&cluster{brood: *brood, dir: dir, rand: rand.New(rand.NewPCG(*seed, 0))}, kills); err != nil {
		log.Fatalf("%v\nThe store and the processes' logs are in %s", err, dir)
	}
	os.RemoveAll(dir)
}

func run(c *cluster, kills int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	for _, e := range experiments {
		e.size = e.step
		if err := os.WriteFile(filepath.Join(c.dir, e.name+".yaml"), []byte("name: "+e.name+"\n"+e.text), 0o600); err != nil {
			return err
		}
	}
	defer c.stop()
	if err := c.start(); err != nil {
		return err
	}
	if err := storm(ctx, c, kills); err != nil {
		return err
	}
	for _, e := range experiments {
		if err := compare(ctx, c, e); err != nil {
			return err
		}
	}
	_, err := c.command(ctx, "verify")
	return errors.Join(err, c.casualty())
}

// storm deals out faults in rounds, each of which holds every kind, until there have been enough kills.
func storm(ctx context.Context, c *cluster, kills int) error {
	dealt := map[string]int{}
	for dealt[killWorker]+dealt[killCoordinator] < kills {
		faults := c.faults()
		c.rand.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		for _, f := range faults {
			if err := errors.Join(ctx.Err(), c.casualty(), keepBusy(ctx, c)); err != nil {
				return err
			}
			time.Sleep(c.upTo(800 * time.Millisecond))
			if err := f.strike(); err != nil {
				return err
			}
			dealt[f.name]++
		}
	}
	log.Printf("faults: %v", dealt)
	return nil
}

// keepBusy submits or extends what is not running, and checks that no progress is taken back.
// A coordinator that does not answer is no failure here.
func keepBusy(ctx context.Context, c *cluster) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	all := c.status(ctx)
	for _, e := range experiments {
		now, shown := all[e.name]
		switch {
		case all == nil:
			return nil
		case now.Done < e.done:
			return fmt.Errorf("%s had shown %d rows, and now has %d", e.name, e.done, now.Done)
		case now.State == "finished":
			e.size += e.step
		case shown && now.State != "running":
			return fmt.Errorf("%s is %s", e.name, now.State)
		}
		if e.done = now.Done; now.State != "running" {
			_, _ = c.command(ctx, e.args("submit")...)
		}
	}
	return nil
}

func compare(ctx context.Context, c *cluster, e *experiment) error {
	if _, err := c.command(ctx, append(e.args("submit"), "--wait")...); err != nil {
		return err
	}
	if _, err := c.command(ctx, append(e.args("run"), "--data", "undisturbed")...); err != nil {
		return err
	}
	got, err := c.command(ctx, "digest", e.name)
	if err != nil {
		return err
	}
	want, err := c.command(ctx, "digest", e.name, "--data", "undisturbed")
	if err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("%s has digest %s, and undisturbed %s", e.name, got, want)
	}
	log.Printf("%s with %s=%d, %d rows committed among the faults: %s, as undisturbed", e.name, e.key, e.size, e.done, got)
	return nil
}
