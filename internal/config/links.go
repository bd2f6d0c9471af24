package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 40

var errForeignLink = errors.New("is, or leads through, a symbolic link of another user")

// followOwnLinks resolves every symbolic link in a path, even one to a file that
// is not there yet. Each must belong to root or the caller: otherwise any user
// who can write in a directory could have root replace a file of their choice.
func followOwnLinks(path string) (string, error) {
	resolved, rest := splitPath(".", path)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		info, err := os.Lstat(next)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			resolved, rest = next, rest[1:]
			continue
		}
		if owner, known := OwnerOf(info); known && owner.UID != 0 && owner.UID != os.Geteuid() {
			return "", errForeignLink
		}
		links++
		target, err := os.Readlink(next)
		if err != nil || links > maxLinks {
			return "", errors.New("has a symbolic link that cannot be followed")
		}
		start, parts := splitPath(resolved, target)
		resolved, rest = start, append(parts, rest[1:]...)
	}
	return resolved, nil
}

// splitPath returns where a path starts, which for a relative one is dir, and its parts.
func splitPath(dir, path string) (start string, parts []string) {
	volume := filepath.VolumeName(path)
	path = filepath.ToSlash(path[len(volume):])
	if strings.HasPrefix(path, "/") {
		dir = volume + string(filepath.Separator)
	}
	return dir, strings.Split(path, "/")
}
