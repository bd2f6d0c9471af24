package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest file that ReadText and ReadBytes read.
const MaxFileBytes = 1 << 20

var errNotRegular = errors.New("is not a regular file")

// ReadText returns a file's text as UTF-8 with Unix line ends, whichever of the
// usual forms of Unicode it was saved in.
func ReadText(path string) ([]byte, error) {
	return ReadLargeText(path, MaxFileBytes)
}

// ReadLargeText is ReadText with another limit, which is a whole number of MiB.
func ReadLargeText(path string, limit int) ([]byte, error) {
	data, err := readLimited(path, limit)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if crlf := []byte("\r\n"); bytes.Contains(text, crlf) { // ReplaceAll would copy a large file for nothing
		text = bytes.ReplaceAll(text, crlf, []byte("\n"))
	}
	return text, nil
}

// ReadBytes returns a file's bytes, or an error that starts with its path.
func ReadBytes(path string) ([]byte, error) {
	return readLimited(path, MaxFileBytes)
}

func readLimited(path string, limit int) ([]byte, error) {
	data, err := readRegular(path, limit)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", showPath(path), err)
	}
	return data, nil
}

func readRegular(path string, limit int) ([]byte, error) {
	// Opening a pipe can block for ever, and a second read of it finds nothing.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && path != os.DevNull {
		return nil, errNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("is larger than %d MiB", limit>>20)
	}
	return data, err
}

// showPath hides the password of a proxy URL that was given in place of a file.
func showPath(path string) string {
	at := strings.LastIndexByte(path, '@')
	if colon := strings.IndexByte(path, ':'); colon < 0 || at < colon || filepath.IsAbs(path) {
		return path
	}
	return "***" + path[at:] + " (a URL, where a file is expected)"
}

// LineAt returns the number of the line that holds the byte at offset.
func LineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n"))
}
