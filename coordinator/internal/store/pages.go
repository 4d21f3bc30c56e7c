package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"

	"golang.org/x/sys/unix"
)

// This file checks bbolt's own structure before bbolt sees it. Record checksums cannot do that job: a wrong
// pointer sends bbolt round a loop until its stack overflows, a wrong length has it allocate gigabytes, a wrong
// free list has it overwrite live pages, and with a bad meta page it silently drops the last commit.

// The layout of bbolt's pages, version 2.
const (
	pageSize     = 4096 // fixed, so that a store moves between processors
	pageHeader   = 16   // id, flags, count, overflow
	elementSize  = 16
	bucketHeader = 16 // root page, sequence
	metaSize     = 64 // the last 8 bytes are the checksum

	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freelistPage = 0x10

	bucketElement = 0x01
	longFreelist  = 0xffff // the true count is then the first entry
)

var native = binary.NativeEndian

// A meta is the starting point of one commit.
type meta struct {
	root, freelist, pages, commit uint64
}

// readMeta checks both meta pages and the file's length, and returns the later commit.
func readMeta(file *os.File) (meta, error) {
	info, err := file.Stat()
	if err != nil {
		return meta{}, err
	}
	var both [2 * pageSize]byte
	if info.Size() < int64(len(both)) {
		return meta{}, damagef("it is cut short at %d bytes", info.Size())
	}
	if _, err := file.ReadAt(both[:], 0); err != nil {
		return meta{}, err
	}
	var latest meta
	for id := range uint64(2) {
		m, ok := parseMeta(both[id*pageSize:][:pageSize], id)
		if !ok {
			return meta{}, damagef("meta page %d is altered, or this is not a store", id)
		}
		if m.commit >= latest.commit {
			latest = m
		}
	}
	if uint64(info.Size())/pageSize < latest.pages {
		return meta{}, damagef("it is cut short at %d of %d bytes", info.Size(), latest.pages*pageSize)
	}
	return latest, nil
}

func parseMeta(p page, id uint64) (meta, bool) {
	body, padding := p[pageHeader:][:metaSize], p[pageHeader+metaSize:]
	sum := fnv.New64a()
	sum.Write(body[:metaSize-8])
	ok := p.id() == id && p.kind() == metaPage && p.count() == 0 && p.overflow() == 0 &&
		native.Uint32(body[8:]) == pageSize && native.Uint64(body[56:]) == sum.Sum64() &&
		bytes.Count(padding, []byte{0}) == len(padding)
	return meta{
		root:     native.Uint64(body[16:]),
		freelist: native.Uint64(body[32:]),
		pages:    native.Uint64(body[40:]),
		commit:   native.Uint64(body[48:]),
	}, ok
}

type page []byte

func (p page) id() uint64       { return native.Uint64(p) }
func (p page) kind() uint16     { return native.Uint16(p[8:]) }
func (p page) count() int       { return int(native.Uint16(p[10:])) }
func (p page) overflow() uint64 { return uint64(native.Uint32(p[12:])) }

// An element is a key with its child page in a branch, or with its value in a leaf.
type element struct {
	key, value []byte
	child      uint64
	flags      uint32
}

// elements appends a page's elements, which must lie packed and in order as bbolt writes them.
func (p page) elements(list []element) ([]element, bool) {
	next := pageHeader + p.count()*elementSize
	if next > len(p) || p.kind() != branchPage && p.kind() != leafPage {
		return nil, false
	}
	for i := range p.count() {
		at := pageHeader + i*elementSize
		word := func(n int) int { return int(native.Uint32(p[at+4*n:])) }
		var e element
		var offset, keySize, valueSize int
		if p.kind() == branchPage {
			offset, keySize, e.child = word(0), word(1), native.Uint64(p[at+8:])
		} else {
			e.flags, offset, keySize, valueSize = uint32(word(0)), word(1), word(2), word(3)
		}
		if at+offset != next || next+keySize+valueSize > len(p) {
			return nil, false
		}
		e.key, e.value = p[next:][:keySize], p[next+keySize:][:valueSize]
		if i > 0 && bytes.Compare(list[len(list)-1].key, e.key) >= 0 {
			return nil, false
		}
		next += keySize + valueSize
		list = append(list, e)
	}
	return list, true
}

// A pageChecker walks the pages of one commit, and sees that none has two uses.
type pageChecker struct {
	data []byte
	used []bool
	// thorough includes the leaves that hold records, nearly all of the file. A reader can do without:
	// a bad leaf gives it a bad checksum or a panic, but never a loop.
	thorough bool
}

// checkPages checks the structure of the commit m, whose pages must not change meanwhile.
func checkPages(file *os.File, m meta, thorough bool) error {
	data, err := unix.Mmap(int(file.Fd()), 0, int(m.pages*pageSize), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("mapping %s: %w", file.Name(), err)
	}
	defer unix.Munmap(data) //nolint:errcheck // It fails only on an address that was never mapped.
	s := pageChecker{data: data, used: make([]bool, m.pages), thorough: thorough}
	return guard(func() error {
		if err := s.freelist(m.freelist); err != nil {
			return err
		}
		if err := s.tree(m.root, span{}, true); err != nil {
			return err
		}
		for id := 2; thorough && id < len(s.used); id++ {
			if !s.used[id] {
				return damagef("page %d is neither free nor in use", id)
			}
		}
		return nil
	})
}

func (s *pageChecker) claim(id uint64) error {
	if id < 2 || id >= uint64(len(s.used)) || s.used[id] {
		return damagef("a pointer to page %d is wrong", id)
	}
	s.used[id] = true
	return nil
}

// page claims a page, with those that it overflows into.
func (s *pageChecker) page(id uint64) (page, error) {
	if err := s.claim(id); err != nil {
		return nil, err
	}
	p := page(s.data[id*pageSize:])
	if p.id() != id {
		return nil, alteredPage(id)
	}
	for i := range p.overflow() {
		if s.claim(id+1+i) != nil {
			return nil, alteredPage(id)
		}
	}
	return p[:(1+p.overflow())*pageSize], nil
}

func alteredPage(id uint64) error { return damagef("page %d is altered", id) }

func (s *pageChecker) freelist(id uint64) error {
	p, err := s.page(id)
	if err != nil {
		return err
	}
	count, entries := uint64(p.count()), p[pageHeader:]
	if count == longFreelist {
		count, entries = native.Uint64(entries), entries[8:]
	}
	if p.kind() != freelistPage || count > uint64(len(entries)/8) {
		return alteredPage(id)
	}
	for i := range count {
		if err := s.claim(native.Uint64(entries[8*i:])); err != nil {
			return err
		}
	}
	return nil
}

// A span holds the bounds that a branch gives for a child: its first key, and a key above its last. Nil is no bound.
type span struct{ first, limit []byte }

func (b span) holds(list []element) bool {
	if len(list) == 0 {
		return b.first == nil
	}
	return (b.first == nil || bytes.Equal(b.first, list[0].key)) &&
		(b.limit == nil || bytes.Compare(list[len(list)-1].key, b.limit) < 0)
}

// tree checks the pages from id down. The top tree holds the buckets, and the others hold records.
func (s *pageChecker) tree(id uint64, bounds span, top bool) error {
	p, err := s.page(id)
	if err != nil {
		return err
	}
	list, ok := p.elements(make([]element, 0, 32))
	if !ok || !bounds.holds(list) {
		return alteredPage(id)
	}
	if p.kind() == branchPage {
		return s.children(list, bounds.limit, top)
	}
	for _, e := range list {
		switch {
		case !top && e.flags == 0:
		case top && e.flags == bucketElement:
			if err := s.bucket(e); err != nil {
				return err
			}
		default:
			return alteredPage(id)
		}
	}
	return nil
}

func (s *pageChecker) children(list []element, limit []byte, top bool) error {
	leaves := false // all leaves lie at one depth, so if the first child is a leaf, they all are
	for i, e := range list {
		if leaves && !top && !s.thorough {
			if err := s.claim(e.child); err != nil {
				return err
			}
			continue
		}
		bounds := span{e.key, limit}
		if i+1 < len(list) {
			bounds.limit = list[i+1].key
		}
		if err := s.tree(e.child, bounds, top); err != nil {
			return err
		}
		leaves = page(s.data[e.child*pageSize:]).kind() == leafPage
	}
	return nil
}

// bucket checks a bucket's tree or, if it is small, the one leaf that follows its header.
func (s *pageChecker) bucket(e element) error {
	if root := native.Uint64(e.value); root != 0 {
		return s.tree(root, span{}, false)
	}
	inline := page(e.value[bucketHeader:])
	if _, ok := inline.elements(nil); !ok || inline.kind() != leafPage || inline.id() != 0 {
		return damagef("the bucket %q is altered", e.key)
	}
	return nil
}
