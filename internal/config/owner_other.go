//go:build !unix

package config

import "io/fs"

// ownerOf knows no owner on Windows, where making a symbolic link takes a privilege.
func ownerOf(fs.FileInfo) (uid, gid int, known bool) {
	return 0, 0, false
}
