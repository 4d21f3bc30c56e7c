// Package coordinator keeps experiments in a folder, farms their work out to workers, and answers
// the control API.
package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/brood/brood/coordinator/internal/metrics"
	"github.com/brood/brood/coordinator/internal/query"
	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/internal/join"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// DefaultAudit is the usual share of batches that are done twice.
const DefaultAudit = 0.02

// Config describes a coordinator. Only Data is required.
type Config struct {
	// Data is the folder of the store. It is made if it is missing.
	Data string
	// Listen is the address for gRPC. The default is a free port on loopback.
	Listen string
	// HTTP is the address for /metrics, /healthz and /readyz. Without one they are not served.
	HTTP string
	// Advertise is the HOST or HOST:PORT that goes into the join files. The default is the address
	// listened on, with this host's name in place of a wildcard.
	Advertise string
	// JoinDir is where the join files are written. The default is Data.
	JoinDir string
	// Credentials is a folder with credentials made beforehand, which is only read.
	// By default they are kept in Data, and made at the first start.
	Credentials string
	// Restore is a backup to start from, if Data holds no store yet.
	Restore string
	// Only, if set, names the one experiment to advance, once it has been submitted.
	Only string
	// Audit is the share of batches that are done twice. More finds a faulty machine sooner, and
	// costs that share of the fleet's time.
	Audit float64
	// Readmit names machines that are shut out no longer.
	Readmit []string
	// Logger defaults to slog.Default().
	Logger *slog.Logger
}

// A Server is a running coordinator.
type Server struct {
	config               Config
	address, httpAddress string
	lost                 chan error
	listeners            []net.Listener
	inProcess            inProcess
	closing              atomic.Bool
	// undo holds what Close must do, in the order of starting.
	undo  []func() error
	close func() error
}

// Start opens the store, resumes what is unfinished, and serves until Close.
func Start(config Config) (*Server, error) {
	if config.Data == "" {
		return nil, errors.New("a coordinator needs a data folder")
	}
	config.Listen = cmp.Or(config.Listen, "127.0.0.1:0")
	config.JoinDir = cmp.Or(config.JoinDir, config.Data)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	s := &Server{config: config, lost: make(chan error, 1)}
	s.close = sync.OnceValue(s.undoAll)
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) start() error {
	st, err := openStore(s.config)
	if err != nil {
		return err
	}
	s.undo = append(s.undo, st.Close)
	credentials, err := loadCredentials(s.config)
	if err != nil {
		return err
	}
	if err := join.CheckUnused(s.config.JoinDir, credentials); err != nil {
		return err
	}
	queries := query.New(st)
	var e *engine
	m := metrics.New(metrics.Sources{Status: queries.GetStatus, Snapshot: func() schedule.Snapshot { return e.snapshot() }, StoreSize: st.Size})
	e, err = newEngine(schedule.Config{Audit: s.config.Audit, Only: s.config.Only, Readmit: s.config.Readmit, Logger: s.config.Logger}, timedLedger{st, m})
	if err != nil {
		return err
	}

	rpc := grpc.NewServer(slices.Concat(m.ServerOptions(), credentials.ServerOptions(), m.CountHandshakes(credentials.TLS()))...)
	serving, stopServing := context.WithCancel(context.Background())
	s.inProcess = inProcess{&workService{engine: e, metrics: m, logger: s.config.Logger}, serving}
	broodv1.RegisterWorkServiceServer(rpc, s.inProcess.service)
	broodv1.RegisterControlServiceServer(rpc, &liveControl{control{Service: queries, engine: e}})
	broodv1.RegisterOptimizerServiceServer(rpc, &optimizerService{engine: e, store: st})
	healthv1.RegisterHealthServer(rpc, health.NewServer())
	reflection.Register(rpc)
	m.StartAtZero(rpc)
	s.undo = append(s.undo, func() error {
		defer e.close()
		defer stopServing()
		defer rpc.Stop() // GracefulStop would wait for the workers' streams
		return e.flush()
	})

	listener, err := s.listen("listen", s.config.Listen)
	if err != nil {
		return err
	}
	s.address = listener.Addr().String()
	if s.config.HTTP != "" {
		if err := s.serveHTTP(probes(e, queries, m)); err != nil {
			return err
		}
	}
	if err := announce(s.config, st, credentials, listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	if err := s.watchFolder(st); err != nil {
		return err
	}
	go func() { s.served("gRPC", rpc.Serve(listener)) }()
	s.config.Logger.Info("listening", "address", s.address, "http", s.httpAddress, "join", s.WorkerJoinFile())
	return nil
}

func openStore(config Config) (*store.Store, error) {
	if config.Restore != "" {
		restored, err := store.Restore(config.Data, config.Restore)
		if err != nil {
			return nil, err
		}
		if restored {
			config.Logger.Info("restored a backup", "file", config.Restore)
		} else {
			config.Logger.Info("the backup is not restored, because the folder has a store: to restore it, move that away or choose another --data",
				"file", config.Restore, "folder", config.Data)
		}
	}
	st, err := store.Open(config.Data, store.Serve)
	if kind, yes := store.OnNetworkFileSystem(config.Data); yes && err == nil {
		config.Logger.Warn("the store is on a network file system, where a crash can damage it: "+
			"keep --data on a local disk, and save copies here with `brood backup`", "folder", config.Data, "type", kind)
	}
	return st, err
}

func (s *Server) listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --%s", err, flag)
	}
	s.listeners = append(s.listeners, listener)
	return listener, nil
}

func (s *Server) serveHTTP(handler http.Handler) error {
	listener, err := s.listen("http", s.config.HTTP)
	if err != nil {
		return err
	}
	s.httpAddress = listener.Addr().String()
	server := &http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout}
	s.undo = append(s.undo, server.Close)
	go func() { s.served("HTTP", server.Serve(listener)) }()
	return nil
}

// served reports why a server has ended, unless Close ended it.
func (s *Server) served(protocol string, err error) {
	if err != nil && !s.closing.Load() {
		err = fmt.Errorf("the coordinator can take no more %s connections: %w; start it again", protocol, err)
		s.config.Logger.Error(err.Error())
		s.lose(err)
	}
}

// Close commits what is finished, ends all streams and frees the folder.
func (s *Server) Close() error { return s.close() }

func (s *Server) undoAll() (err error) {
	s.closing.Store(true)
	for i := len(s.undo) - 1; i >= 0; i-- {
		err = errors.Join(err, s.undo[i]())
	}
	for _, listener := range s.listeners {
		listener.Close() // Its server has done so, if it was started.
	}
	return err
}
