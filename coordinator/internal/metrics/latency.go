package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func (m *Metrics) timeBatches(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return handle(server, &timedStream{ServerStream: stream, latency: m.batches})
}

// A timedStream pairs the batches that go down a stream with the results that come up.
type timedStream struct {
	grpc.ServerStream
	latency prometheus.Observer
	sent    sync.Map // the time at which each unanswered batch left, by its id
}

func (s *timedStream) SendMsg(message any) error {
	if response, _ := message.(*broodv1.WorkResponse); response.GetBatch() != nil {
		s.sent.Store(response.GetBatch().GetId(), time.Now())
	}
	return s.ServerStream.SendMsg(message)
}

func (s *timedStream) RecvMsg(message any) error {
	if err := s.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	if request, _ := message.(*broodv1.WorkRequest); request.GetResult() != nil {
		result := request.GetResult()
		if sent, ok := s.sent.LoadAndDelete(result.GetBatchId()); ok && len(result.GetOutputs()) > 0 {
			s.latency.Observe(time.Since(sent.(time.Time)).Seconds())
		}
	}
	return nil
}
