package query

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"math"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// GetDigest hashes a finished experiment's history, in the encoding that docs/reference/storage.md defines.
func (s *Service) GetDigest(ctx context.Context, request *broodv1.GetDigestRequest) (*broodv1.GetDigestResponse, error) {
	hash := sha256.New()
	err := s.view(request, func(v store.View, e *summary) error {
		if e.status.GetDone() != e.status.GetTotal() {
			return e.unfinished()
		}
		begun, err := v.Replications(e.entry)
		if err != nil {
			return err
		}
		if err := e.checkReplaced(v, begun); err != nil {
			return err
		}
		hash.Write(encoding(nil).text(e.kind))
		byLabel := func(a, b condition) int { return cmp.Compare(a.label, b.label) }
		for _, c := range slices.SortedFunc(slices.Values(e.conditions), byLabel) {
			for n := range e.replications {
				if err := cmp.Or(e.encodeHistory(hash, v, c, begun[e.key(c, n)]), ctx.Err()); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &broodv1.GetDigestResponse{Digest: hex.EncodeToString(hash.Sum(nil))}, nil
}

func (e *summary) unfinished() error {
	state := strings.ToLower(strings.TrimPrefix(e.status.GetState().String(), "STATE_"))
	return status.Errorf(codes.FailedPrecondition, "%s has no digest until it is finished: %d of %d %ss are done, and its state is %s",
		e.entry.Name, e.status.GetDone(), e.status.GetTotal(), e.records.RowName, state)
}

// checkReplaced refuses an experiment that has all its rows, but has been taken up again to replace those of a faulty machine.
func (e *summary) checkReplaced(v store.View, begun map[store.Key]store.Replication) error {
	if e.status.GetState() == broodv1.State_STATE_FINISHED {
		return nil
	}
	machines, err := v.Machines()
	for _, m := range machines {
		if m.Fault == "" {
			continue
		}
		for _, r := range begun {
			if r.TouchedBy(m.Number) {
				return status.Errorf(codes.FailedPrecondition, "%s has no digest until the results of the faulty machine %s have been replaced", e.entry.Name, m.Name)
			}
		}
	}
	return err
}

// encodeHistory writes a replication's rows, and then its front. Rows that are not stored in the digest's order are sorted here.
func (e *summary) encodeHistory(hash io.Writer, v store.View, c condition, r store.Replication) error {
	var unsorted [][]byte
	for n := 0; n < r.Rows; {
		rows, err := v.Block(r, broodv1.Table_TABLE_HISTORY, n)
		if err != nil {
			return err
		}
		n += len(rows)
		for _, row := range search.SplitGroups(rows) {
			encoded := make(encoding, 0, 256).text(c.label).integer(row.GetReplication()).row(row)
			if e.records.Unordered {
				unsorted = append(unsorted, encoded)
			} else if _, err := hash.Write(encoded); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(unsorted, bytes.Compare)
	front, _, err := c.fromSurvivors(v, r, broodv1.Table_TABLE_FRONT)
	if err != nil {
		return err
	}
	for _, row := range front {
		unsorted = append(unsorted, encoding(nil).text(c.label).integer(row.GetReplication()).member(row.GetCell()))
	}
	_, err = hash.Write(slices.Concat(unsorted...))
	return err
}

// An encoding is a run of fixed-width, big-endian fields.
type encoding []byte

func (b encoding) integer(n uint32) encoding { return binary.BigEndian.AppendUint64(b, uint64(n)) }

func (b encoding) text(s string) encoding { return append(b.integer(uint32(len(s))), s...) }

func (b encoding) real(x float64) encoding {
	bits := math.Float64bits(x)
	if math.IsNaN(x) {
		bits = 0x7ff8 << 48 // Processors differ in the NaN that they make.
	}
	return binary.BigEndian.AppendUint64(b, bits)
}

func (b encoding) result(r search.Result) encoding {
	return b.integer(r.GetScored()).integer(r.GetConceded()).real(r.GetEntropy())
}

// member appends the objectives and the genome of a member of a front. Its last descriptor is its violation.
func (b encoding) member(cell *broodv1.Cell) encoding {
	for _, value := range cell.GetDescriptors()[:len(cell.GetDescriptors())-1] {
		b = b.real(value)
	}
	return b.text(string(cell.GetIndividual().GetGenome()))
}

// row appends the fields of a history's row that the digest covers.
func (b encoding) row(row *broodv1.Row) encoding {
	if g := row.GetGame(); g != nil {
		return b.integer(g.GetGame()).result(g).text(g.GetPolicies())
	}
	if t := row.GetTeam(); t != nil {
		return b.text(t.GetTeam()).result(t)
	}
	g := row.GetGeneration()
	return b.integer(g.GetGeneration()).real(g.GetBest()).real(g.GetMean()).real(g.GetWorst()).text(string(g.GetChampion()))
}
