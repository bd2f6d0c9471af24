package hostproxy

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

// file is the state of a file: one that a plan wants, or one that the journal has saved.
type file struct {
	Path    string      `json:"path"`
	Exists  bool        `json:"exists"`
	Content []byte      `json:"content,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	config.Owner
}

// newFile returns a file of root's.
func newFile(path string, mode fs.FileMode, content string) file {
	return file{
		Path:    path,
		Exists:  true,
		Content: []byte(content),
		Mode:    mode,
		Owner:   config.Owner{UID: os.Geteuid(), GID: os.Getegid()},
	}
}

func (f file) equal(other file) bool {
	return f.Exists == other.Exists && f.Mode == other.Mode && f.Owner == other.Owner &&
		bytes.Equal(f.Content, other.Content)
}

func (h Host) read(path string) (file, error) {
	info, err := os.Stat(h.path(path))
	if errors.Is(err, fs.ErrNotExist) {
		return file{Path: path}, nil
	}
	if err != nil {
		return file{}, err
	}
	content, err := config.ReadOwnBytes(h.path(path))
	owner, _ := config.OwnerOf(info)
	return file{Path: path, Exists: true, Content: content, Mode: info.Mode().Perm(), Owner: owner}, err
}

// write gives a file its state atomically. It does not touch one that has that state, which on a read-only disk
// would fail.
func (h Host) write(f file) error {
	if now, err := h.read(f.Path); err == nil && now.equal(f) {
		return nil
	}
	path := h.path(f.Path)
	dir := filepath.Dir(path)
	if !f.Exists {
		if err := os.Remove(path); err != nil {
			return err
		}
		if filepath.Base(path) == dropInName || f.Path == journalFile {
			_ = os.Remove(dir) // fails unless it is empty
		}
		config.SyncDir(dir)
		return nil
	}
	if !h.exists(filepath.Dir(f.Path)) {
		// The mode is set apart, since the umask of a hardened machine would close the directory.
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755)); err != nil {
			return err
		}
		config.SyncDir(filepath.Dir(dir))
	}
	return config.WriteOwnedFile(path, f.Content, f.Mode, f.Owner)
}
