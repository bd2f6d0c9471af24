package azure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// storageProfile is the same in the metadata service and in Resource Manager.
type storageProfile struct {
	ImageReference struct {
		ID string
		marketplaceImage
		// Only Resource Manager has this.
		ExactVersion string
	}
}

type marketplaceImage struct {
	Publisher, Offer, SKU, Version string
}

// image returns the resource ID of a gallery or custom image, else a marketplace
// image's URN, else "". The reference's own version may be "latest", so the parts in exact come first.
func (p storageProfile) image(exact marketplaceImage) string {
	ref := p.ImageReference
	if ref.ID != "" {
		if fact.CheckValue(ref.ID) != nil { // Azure's own limits on names allow an ID that is too long for a label
			return ""
		}
		return ref.ID
	}
	version := cmp.Or(exact.Version, ref.ExactVersion, ref.Version)
	parts := []string{
		cmp.Or(exact.Publisher, ref.Publisher), cmp.Or(exact.Offer, ref.Offer), cmp.Or(exact.SKU, ref.SKU), version,
	}
	if slices.Contains(parts, "") || strings.EqualFold(version, "latest") {
		return ""
	}
	return strings.Join(parts, ":")
}
