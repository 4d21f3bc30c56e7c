package join

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxTicket is far more than a join file holds, and keeps a store that is named by mistake from being read in.
const maxTicket = 16 << 10

// A ticket is the contents of a join file.
type ticket struct {
	Version int    `json:"version"`
	Address string `json:"address"`
	// Host is the machine that wrote the file.
	Host   string `json:"host,omitempty"`
	Pin    string `json:"pin"`
	Secret string `json:"secret"`
}

// readTicket reads a join file, with address in place of its own if one is given. Its errors are gRPC statuses,
// and never quote the file, which holds a secret.
func readTicket(path, address string) (ticket, error) {
	var t ticket
	text, err := readText(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return t, status.Errorf(codes.Unavailable, "there is no join file at %s: a coordinator writes it when it starts", path)
	case errors.Is(err, fs.ErrPermission):
		return t, status.Errorf(codes.PermissionDenied, "this user may not read the join file %s", path)
	case err != nil:
		return t, unreadable(path, err)
	}
	err = json.Unmarshal(text, &t)
	if t.Version > formatVersion {
		return t, status.Errorf(codes.InvalidArgument,
			"%s is from a newer brood (version %d, and this one reads %d): install the coordinator's version here", path, t.Version, formatVersion)
	}
	if err != nil || t.Version < 1 || t.Pin == "" {
		return t, status.Errorf(codes.InvalidArgument,
			"%s is not a join file, or not a whole one: copy %s or %s from the coordinator's folder", path, WorkerFile, AdminFile)
	}
	if strings.ContainsFunc(t.Secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return t, status.Errorf(codes.InvalidArgument, "the secret in %s is garbled: copy the file again", path)
	}
	t.Address = strings.TrimSpace(cmp.Or(address, t.Address))
	if t.Address == "" {
		return t, status.Errorf(codes.InvalidArgument, "%s names no address: give one with --coordinator HOST:PORT", path)
	}
	if _, port, err := net.SplitHostPort(t.Address); err != nil || port == "" || strings.Contains(t.Address, "/") {
		return t, status.Errorf(codes.InvalidArgument, "the coordinator's address %q should read HOST:PORT, as in node1:7411", t.Address)
	}
	return t, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(io.LimitReader(file, maxTicket), unicode.BOMOverride(transform.Nop)))
}

// unreadable tells a wrong path from a passing fault, such as a network file system's stale handle.
func unreadable(path string, err error) error {
	if info, _ := os.Stat(path); info != nil && info.IsDir() {
		return status.Errorf(codes.InvalidArgument, "%s is a folder: name the %s or %s in it", path, WorkerFile, AdminFile)
	}
	return status.Errorf(codes.Unavailable, "cannot read the join file: %v", err)
}

// hint explains the commonest reason why a copied join file leads nowhere.
func (t ticket) hint() string {
	host, _, _ := net.SplitHostPort(t.Address)
	here, _ := os.Hostname()
	if t.Host == "" || t.Host == here || !net.ParseIP(host).IsLoopback() {
		return ""
	}
	return "; the join file was written on " + t.Host + ", so start the coordinator with a --listen address that this machine can reach"
}
