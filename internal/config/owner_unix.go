//go:build unix

package config

import (
	"io/fs"
	"syscall"
)

// ownerOf returns the user and group of a file. info may be nil.
func ownerOf(info fs.FileInfo) (uid, gid int, known bool) {
	if info == nil {
		return 0, 0, false
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	if !known {
		return 0, 0, false
	}
	return int(stat.Uid), int(stat.Gid), true
}
