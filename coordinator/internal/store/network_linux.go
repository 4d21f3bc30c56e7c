package store

import "golang.org/x/sys/unix"

// networkFileSystems names file systems by the magic number that statfs gives for them.
var networkFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC:  "NFS",
	unix.SMB_SUPER_MAGIC:  "SMB",
	unix.SMB2_SUPER_MAGIC: "SMB",
	unix.CIFS_SUPER_MAGIC: "SMB",
	unix.CEPH_SUPER_MAGIC: "Ceph",
	unix.AFS_SUPER_MAGIC:  "AFS",
	unix.AFS_FS_MAGIC:     "AFS",
	unix.V9FS_MAGIC:       "9P",
	0x0bd00bd0:            "Lustre",
	0x47504653:            "GPFS",
	0x19830326:            "BeeGFS",
	0xaad7aaea:            "PanFS",
}

// OnNetworkFileSystem says whether a folder lies on a network file system, where bbolt is not safe, and on which.
func OnNetworkFileSystem(dir string) (kind string, yes bool) {
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil {
		return "", false
	}
	kind, yes = networkFileSystems[uint32(info.Type)]
	return kind, yes
}
