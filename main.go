// Brood runs evolutionary-robotics and robot-learning experiments on a laptop or a cluster.
package main

import (
	"os"

	"github.com/brood/brood/pkg/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
