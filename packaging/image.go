package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// nobody is a number, so that the kubelet can verify runAsNonRoot.
const nobody = 65534

// image makes one OCI archive that holds every Linux platform.
func (r *release) image() error {
	if len(r.linuxPlatforms()) == 0 {
		log.Print("There is no image, because PLATFORMS has no Linux.")
		return nil
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, p := range r.linuxPlatforms() {
		target := &v1.Platform{OS: p.os, Architecture: p.arch}
		if p.arch == "arm" {
			target.Variant = "v7"
		}
		image, err := r.imageFor(p, target)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index,
			mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: target}})
	}
	dir, err := layout.Write(filepath.Join(r.scratch, "layout"), empty.Index)
	if err != nil {
		return err
	}
	if err := dir.AppendIndex(index, layout.WithAnnotations(map[string]string{
		"io.containerd.image.name":          "localhost/" + packageName + ":" + r.version,
		"org.opencontainers.image.ref.name": r.version,
	})); err != nil {
		return err
	}
	var c contents
	c.addTree("", string(dir))
	return r.pack(fmt.Sprintf("%s-%s.oci.tar", program, r.version), c.tar)
}

func (r *release) imageFor(p platform, target *v1.Platform) (v1.Image, error) {
	var c contents
	c.add("LICENSE", 0o644, "LICENSE")
	c.add("NOTICE", 0o644, "NOTICE")
	c.add(licensesName, 0o644, r.licenses())
	c.add(program, 0o755, r.binary(p))
	for _, dir := range []string{"etc", "etc/ssl", "etc/ssl/certs", "var", "var/lib"} {
		c.entries = append(c.entries, entry{name: dir, mode: fs.ModeDir | 0o755})
	}
	c.entries = append(c.entries,
		entry{name: "etc/ssl/certs/ca-certificates.crt", mode: 0o644, data: roots()},
		// A new Docker volume takes this owner, and can then hold the state file.
		entry{name: "var/lib/" + program, mode: fs.ModeDir | 0o755, owner: nobody})
	data, err := c.tarGzip(r.date)
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data)), nil
	}, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}

	const label = "org.opencontainers.image."
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           target.OS,
		Architecture: target.Architecture,
		Variant:      target.Variant,
		Created:      v1.Time{Time: r.date},
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			// The PATH lets kubectl exec find the program by its name.
			Env:          []string{"PATH=/"},
			Entrypoint:   []string{"/" + program},
			User:         fmt.Sprintf("%d:%[1]d", nobody),
			ExposedPorts: map[string]struct{}{"19637/tcp": {}},
			Labels: map[string]string{
				label + "title": program, label + "description": summary, label + "licenses": license,
				label + "source": homepage, label + "url": homepage, label + "documentation": homepage + "#readme",
				label + "version": r.version, label + "revision": r.revision,
				label + "created": r.date.Format(time.RFC3339),
			},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(base, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: r.date}}})
}

// roots returns Mozilla's CA roots, without those that it trusts only on a condition, which PEM cannot express.
func roots() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}
