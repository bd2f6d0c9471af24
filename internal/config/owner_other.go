//go:build !unix

package config

import "io/fs"

// OwnerOf knows no owner on Windows, where making a symbolic link takes a privilege.
func OwnerOf(fs.FileInfo) (owner Owner, known bool) {
	return Owner{}, false
}
