package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// WriteFile replaces a file atomically: after a crash or a power cut it has its
// old content or its new. The error starts with the path, and is the same for
// the same cause.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	err := replace(path, data, mode)
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil { // without the temporary file's name
		err = cause
	}
	return fmt.Errorf("%s: %w", path, err)
}

func replace(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errNotRegular
	}
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+".tmp"
	removeLeftovers(dir, prefix)
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Chmod(mode), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	if parent, err := os.Open(dir); err == nil {
		_ = parent.Sync() // not every system can, and the file is complete either way
		parent.Close()
	}
	return nil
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
