package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Owner is the user and the group of a file.
type Owner struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// WriteOutput prints a command's result, or with a path other than "" and "-" replaces that file, readable by all.
func WriteOutput(path string, data []byte, stdout io.Writer) error {
	if path == "" || path == "-" {
		_, err := stdout.Write(data)
		return err
	}
	target, err := followOwnLinks(path)
	if err == nil {
		err = replace(target, data, 0o644, Owner{UID: -1, GID: -1}) // -1 leaves it the caller's
	}
	return writeError(path, err)
}

// ReplaceFile replaces a file, or a link that stands in its place, atomically: after a crash or a power cut it has
// its old content or its new. The error starts with the path, and is the same for the same cause.
func ReplaceFile(path string, data []byte, mode fs.FileMode, owner Owner) error {
	dir, err := followOwnLinks(filepath.Dir(path))
	if err == nil {
		err = replace(filepath.Join(dir, filepath.Base(path)), data, mode, owner)
	}
	return writeError(path, err)
}

// WritePrivateFile replaces a file that its owner alone may read. Written
// by root, it keeps its owner, or if it is new gets that of its directory.
func WritePrivateFile(path string, data []byte) error {
	target, err := followOwnLinks(path)
	if err != nil {
		return writeError(path, err)
	}
	dir := filepath.Dir(target)
	_ = os.MkdirAll(dir, 0o700) // the write reports a failure
	like, err := os.Stat(target)
	if err != nil {
		like, _ = os.Stat(dir) // nil with an error
	}
	owner, _ := OwnerOf(like) // root, if it is not known
	return writeError(path, replace(target, data, 0o600, owner))
}

// ReadOwnText is ReadText for a file that this program writes, with the same rule for links.
func ReadOwnText(path string) ([]byte, error) {
	if _, err := followOwnLinks(path); err != nil {
		return nil, writeError(path, err)
	}
	return ReadText(path)
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err)) // without the temporary file's name
}

func replace(path string, data []byte, mode fs.FileMode, owner Owner) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type()&^fs.ModeSymlink != 0 {
		return errNotRegular
	}
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+".tmp"
	removeLeftovers(dir, prefix)
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = cmp.Or(err, file.Chmod(mode))
	if os.Geteuid() == 0 {
		// Root in a container may lack the capability, and the file is then its own.
		_ = file.Chown(owner.UID, owner.GID)
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	SyncDir(dir)
	return nil
}

// SyncDir makes a rename or a removal in a directory last, on the systems that can.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// removeLeftovers deletes the temporary files of writers that were killed.
func removeLeftovers(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
