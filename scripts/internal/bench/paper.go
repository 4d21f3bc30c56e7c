package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const preset = "static-vs-plastic"

// paper runs the whole paper in two ways. Each takes minutes, so it runs once.
func (b *bench) paper(ctx context.Context) (table, error) {
	shared, data, err := b.runAfresh(ctx, preset, "--threads", "2")
	if err != nil {
		return nil, err
	}
	store, err := os.Stat(filepath.Join(data, "brood.db"))
	if err != nil {
		return nil, err
	}
	var apart [2]outcome
	var both errgroup.Group
	for i := range apart {
		both.Go(func() (err error) {
			apart[i], _, err = b.runAfresh(ctx, preset, "--threads", "1")
			return err
		})
	}
	if err := both.Wait(); err != nil {
		return nil, err
	}
	return table{
		{fmt.Sprintf("The whole paper, %s", b.kernel), "Figure"},
		{"Time on two threads", whole(shared.wall) + " s"},
		{"CPU time", whole(shared.cpu) + " s"},
		{"Peak memory", megabytes(shared.memory)},
		{"Store", megabytes(store.Size())},
		{"Two threads' pace, against two one-thread runs side by side", times(1 / shared.wall / (1/apart[0].wall + 1/apart[1].wall))},
	}, nil
}

// paperOnCluster runs the whole paper on a coordinator and a worker.
func (b *bench) paperOnCluster(ctx context.Context) (table, error) {
	c, err := b.cluster(ctx)
	if err != nil {
		return nil, err
	}
	return table{
		{"The whole paper, on a coordinator and a worker of two threads", "Figure"},
		{"A worker's CPU time, against its coordinator's", times(c.worker.cpu / c.coordinator.cpu)},
		{"Lanes doing live work on gradient grey", percent(c.liveLanes)},
	}, nil
}

type clusterRun struct {
	coordinator, worker outcome
	liveLanes           float64
}

// cluster runs the paper on a coordinator and a worker of two threads, as processes of their own.
func (b *bench) cluster(ctx context.Context) (run clusterRun, err error) {
	address, err := freeAddress()
	if err != nil {
		return run, err
	}
	data := filepath.Join(b.work, "cluster")
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	start := func(done *outcome, args ...string) {
		group.Go(func() (err error) {
			*done, err = execute(ctx, b.brood(args...)...)
			return err
		})
	}
	start(&run.coordinator, "coordinator", "--data", data, "--listen", "127.0.0.1:0", "--http", address)
	start(&run.worker, "worker", "--join", filepath.Join(data, "worker.join"), "--threads", "2", "--kernel", string(b.kernel))
	group.Go(func() (err error) {
		defer stop()
		run.liveLanes, err = b.submit(ctx, data, "http://"+address+"/metrics")
		return err
	})
	err = group.Wait()
	return run, err
}

// submit runs gradient grey first, to read its share of live lanes alone, and then extends it to the whole paper.
func (b *bench) submit(ctx context.Context, data, metrics string) (liveLanes float64, err error) {
	const settle = 3 * time.Second // for the coordinator to start, and for a worker's metrics to reach it
	command := b.brood("submit", preset, "--data", data, "--wait")
	time.Sleep(settle)
	if _, err := execute(ctx, append(command, "--set", "evolution.task=gradient-grey")...); err != nil {
		return 0, err
	}
	time.Sleep(settle)
	live, liveErr := scrape(metrics, "brood_worker_robot_cycles_total")
	all, allErr := scrape(metrics, "brood_worker_lane_cycles_total")
	_, err = execute(ctx, command...)
	return live / all, errors.Join(liveErr, allErr, err)
}

// scrape returns the value of a metric's first series.
func scrape(url, name string) (float64, error) {
	response, err := http.Get(url)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	series := regexp.MustCompile(`(?m)^` + name + `\{.*\} (\S+)$`).FindSubmatch(page)
	if series == nil {
		return 0, fmt.Errorf("%s has no %s", url, name)
	}
	return strconv.ParseFloat(string(series[1]), 64)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
