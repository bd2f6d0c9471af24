package azure

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// storageProfile is the same in the metadata service and in Resource Manager.
type storageProfile struct {
	ImageReference *imageReference
}

type imageReference struct {
	ID string
	marketplaceImage
	// The metadata service has these from galleryVersion on.
	CommunityGalleryImageID, SharedGalleryImageID, ExactVersion string
}

type marketplaceImage struct {
	Publisher, Offer, SKU, Version string
}

// isBlank reports whether there is a reference that says nothing, as for a gallery's image in an older version.
func (p storageProfile) isBlank() bool {
	return p.ImageReference != nil && *p.ImageReference == imageReference{}
}

// image returns the ID of a gallery or custom image, else a marketplace image's URN, else "".
// The reference's own version may be "latest", so the parts in exact come first.
func (p storageProfile) image(exact marketplaceImage) string {
	ref := cmp.Or(p.ImageReference, &imageReference{})
	version := cmp.Or(exact.Version, ref.ExactVersion, ref.Version)
	if strings.EqualFold(version, "latest") {
		version = ref.ExactVersion
	}
	parts, separator := []string{
		cmp.Or(exact.Publisher, ref.Publisher), cmp.Or(exact.Offer, ref.Offer), cmp.Or(exact.SKU, ref.SKU), version,
	}, ":"
	if id := cmp.Or(ref.ID, ref.CommunityGalleryImageID, ref.SharedGalleryImageID); id != "" {
		if parts, separator = []string{id}, ""; strings.HasSuffix(strings.ToLower(id), "/versions/latest") {
			versions, _ := path.Split(id)
			parts = []string{versions, cmp.Or(ref.ExactVersion, version)}
		}
	}
	if slices.Contains(parts, "") {
		return ""
	}
	// Azure's own limits on names allow an ID that is too long for a label.
	return fact.ValidOrEmpty(strings.Join(parts, separator))
}
