package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"
)

// entry is a file of an archive, or a directory if its mode says so.
type entry struct {
	name  string
	mode  fs.FileMode
	owner int
	data  []byte
}

// contents collects entries, and remembers the first file that could not be read.
type contents struct {
	entries []entry
	err     error
}

func (c *contents) add(name string, mode fs.FileMode, source string) {
	data, err := os.ReadFile(source)
	c.entries, c.err = append(c.entries, entry{name: name, mode: mode, data: data}), errors.Join(c.err, err)
}

// addTree adds the files below dir, in the order of their names.
func (c *contents) addTree(prefix, dir string) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			c.add(path.Join(prefix, name), 0o644, path.Join(dir, name))
		}
		return err
	})
	c.err = errors.Join(c.err, err)
}

func (c *contents) tar(date time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, e := range c.entries {
		header := &tar.Header{
			Name:    e.name,
			Mode:    int64(e.mode.Perm()),
			Uid:     e.owner,
			Gid:     e.owner,
			Size:    int64(len(e.data)),
			ModTime: date,
		}
		if e.mode.IsDir() {
			header.Typeflag, header.Name = tar.TypeDir, e.name+"/"
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(c.err, w.Close())
	return out.Bytes(), err
}

func (c *contents) tarGzip(date time.Time) ([]byte, error) {
	data, err := c.tar(date)
	if err != nil {
		return nil, err
	}
	return compress(data, gzip.DefaultCompression)
}

func compress(data []byte, level int) ([]byte, error) {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, level)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func (c *contents) zip(date time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range c.entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: date}
		header.SetMode(e.mode)
		file, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(c.err, w.Close())
	return out.Bytes(), err
}
