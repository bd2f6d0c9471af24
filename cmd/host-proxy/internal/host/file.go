package host

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

// File is the state of a file or a symbolic link. Its JSON is a part of the journal's format.
type File struct {
	Path    string      `json:"path"`
	Exists  bool        `json:"exists"`
	Content []byte      `json:"content,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	config.Owner
	// Link is the target of a symbolic link, which has no content, mode or owner here.
	Link string `json:"link,omitempty"`
}

// NewFile returns a file of root's.
func NewFile(path string, mode fs.FileMode, content string) File {
	owner := config.Owner{UID: os.Geteuid(), GID: os.Getegid()}
	return File{Path: path, Exists: true, Content: []byte(content), Mode: mode, Owner: owner}
}

// Equal compares all but the paths.
func (f File) Equal(other File) bool {
	return f.Exists == other.Exists && f.Link == other.Link && f.Mode == other.Mode && f.Owner == other.Owner &&
		bytes.Equal(f.Content, other.Content)
}

// Read returns the state of a file. It does not follow a link that stands in the file's place.
func (h Host) Read(path string) (File, error) {
	info, err := os.Lstat(h.Path(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return File{Path: path}, nil
	case err != nil:
		return File{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(h.Path(path))
		return File{Path: path, Exists: true, Link: target}, err
	case !info.Mode().IsRegular():
		return File{}, errors.New(path + " is not a regular file")
	}
	content, err := os.ReadFile(h.Path(path))
	owner, _ := config.OwnerOf(info)
	return File{Path: path, Exists: true, Content: content, Mode: info.Mode().Perm(), Owner: owner}, err
}

// Write gives a file its state atomically. A link in its place is replaced, never followed. It does not touch
// a file that has that state, which on a read-only disk would fail.
func (h Host) Write(f File) error {
	if now, err := h.Read(f.Path); err == nil && now.Equal(f) {
		return nil
	}
	path := h.Path(f.Path)
	dir := filepath.Dir(path)
	defer config.SyncDir(dir)
	if !f.Exists {
		return h.Remove(path)
	}
	if err := makeDir(dir); err != nil {
		return err
	}
	if f.Link == "" {
		return h.Replace(path, f.Content, f.Mode, f.Owner)
	}
	temporary := filepath.Join(dir, "."+filepath.Base(path)+".link")
	_ = os.Remove(temporary) // a run that was killed may have left it
	if err := os.Symlink(f.Link, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func makeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	defer config.SyncDir(filepath.Dir(dir))
	// The mode is set apart, since the umask of a hardened machine would close the directory.
	return cmp.Or(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755))
}

// RemoveEmptyDir leaves a directory that is not empty, and a link to one.
func (h Host) RemoveEmptyDir(name string) {
	if info, err := os.Lstat(h.Path(name)); err == nil && info.IsDir() {
		_ = os.Remove(h.Path(name))
	}
}

// Path returns a name with the root before it.
func (h Host) Path(name string) string {
	return filepath.Join(h.Root, name)
}

func (h Host) withoutRoot(path string) string {
	return "/" + strings.TrimLeft(strings.TrimPrefix(path, h.Root), "/")
}

// Resolve returns the file that a name leads to, or the name if it leads nowhere.
func (h Host) Resolve(name string) string {
	if path, err := filepath.EvalSymlinks(h.Path(name)); err == nil {
		return h.withoutRoot(path)
	}
	return name
}

// Exists follows links.
func (h Host) Exists(name string) bool {
	_, err := os.Stat(h.Path(name))
	return err == nil
}

// Text returns "" for what is not a regular file that can be read.
func (h Host) Text(name string) string {
	if info, err := os.Stat(h.Path(name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(h.Path(name))
	return string(data)
}

// Glob returns the names that match any of the patterns, without the root.
func (h Host) Glob(patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(h.Path(pattern))
		for _, path := range paths {
			names = append(names, h.withoutRoot(path))
		}
	}
	return names
}

// FilesBelow returns the regular files in a directory and below it.
func (h Host) FilesBelow(dir string) []string {
	var names []string
	_ = filepath.WalkDir(h.Path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, h.withoutRoot(path))
		}
		return nil // after an error, the other files are still of use
	})
	return names
}
