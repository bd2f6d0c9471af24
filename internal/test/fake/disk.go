package fake

import (
	"os"
	"path/filepath"
)

// Disk is the directory that holds a machine's files.
type Disk struct {
	Dir string
}

// WriteMachine writes the firmware and, in a pod, the service account.
func (d Disk) WriteMachine(m Machine, caPEM string) {
	for name, value := range m.DMI {
		d.Write("sys/class/dmi/id/"+name, value+"\n")
	}
	if m.Node != nil {
		d.Write("serviceaccount/token", m.Token())
		d.Write("serviceaccount/ca.crt", caPEM)
	}
}

// Path returns where a file is.
func (d Disk) Path(name string) string {
	return filepath.Join(d.Dir, filepath.FromSlash(name))
}

// Write puts a file in place in one step, and returns its path.
func (d Disk) Write(name, content string) string {
	path := d.Path(name)
	check(os.MkdirAll(filepath.Dir(path), 0o750))
	check(os.WriteFile(path+".new", []byte(content), 0o600))
	check(os.Rename(path+".new", path))
	return path
}
