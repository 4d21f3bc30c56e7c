package main

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A relay forwards a worker's connections to wherever the join file says that the coordinator is.
type relay struct {
	net.Listener
	joinFile string
	open     sync.Map // of net.Conn
	pause    atomic.Int64
}

func newRelay(joinFile string) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &relay{Listener: listener, joinFile: joinFile}
	go func() {
		for conn, err := r.Accept(); err == nil; conn, err = r.Accept() {
			go r.forward(conn)
		}
	}()
	return r, nil
}

func (r *relay) forward(worker net.Conn) {
	defer worker.Close()
	var ticket struct{ Address string }
	if text, err := os.ReadFile(r.joinFile); err != nil || json.Unmarshal(text, &ticket) != nil {
		return
	}
	coordinator, err := net.Dial("tcp", ticket.Address)
	if err != nil {
		return
	}
	r.open.Store(worker, nil)
	defer r.open.Delete(worker)
	go func() {
		_, _ = io.Copy(paused{coordinator, r}, worker)
		coordinator.Close()
	}()
	_, _ = io.Copy(paused{worker, r}, coordinator)
}

// paused waits before each write.
type paused struct {
	to    io.Writer
	relay *relay
}

func (p paused) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(p.relay.pause.Load()))
	return p.to.Write(data)
}

func (r *relay) cut() {
	for conn := range r.open.Range {
		conn.(net.Conn).Close()
	}
}

// delay holds back each write that begins within the given time.
func (r *relay) delay(each, lasting time.Duration) {
	r.pause.Store(int64(each))
	time.AfterFunc(lasting, func() { r.pause.Store(0) })
}
