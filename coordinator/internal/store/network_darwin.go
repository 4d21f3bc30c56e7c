package store

import "golang.org/x/sys/unix"

// OnNetworkFileSystem says whether a folder lies on a network file system, where bbolt is not safe, and on which.
func OnNetworkFileSystem(dir string) (kind string, yes bool) {
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil || info.Flags&unix.MNT_LOCAL != 0 {
		return "", false
	}
	return unix.ByteSliceToString(info.Fstypename[:]), true
}
