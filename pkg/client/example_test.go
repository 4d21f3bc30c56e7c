package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/brood/brood/pkg/client"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func Example() {
	c := client.Connect("brood-data/admin.join")
	defer c.Close()

	reply, err := c.Submit(context.Background(), &broodv1.SubmitRequest{
		Text: "name: first\nevolution: {task: light-switching, generations: 20}",
	})
	if err != nil {
		log.Print(err)
		return
	}
	e := reply.GetExperiment()
	fmt.Printf("%s: %d of %d generations\n", e.GetName(), e.GetDone(), e.GetTotal())
}
