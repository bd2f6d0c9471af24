//go:build unix

package config

import (
	"io/fs"
	"syscall"
)

// OwnerOf returns a file's owner, on the systems that have one. info may be nil.
func OwnerOf(info fs.FileInfo) (owner Owner, known bool) {
	if info == nil {
		return Owner{}, false
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	if !known {
		return Owner{}, false
	}
	return Owner{UID: int(stat.Uid), GID: int(stat.Gid)}, true
}
