package builtin

import (
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://cloud.ibm.com/apidocs/vpc-metadata

var ibmAccount = fact.NewPattern(`^crn:(?:[^:]*:){5}a/(?P<account_id>[^:]+):`)

func ibm() platform.Cloud {
	return platform.Cloud{
		Name:       "ibm",
		Firmware:   platform.DMI(platform.ChassisVendor, "IBM:Cloud Compute Server"),
		ProviderID: fact.NewPattern(`^ibm://(?:(?P<account_id>[^/]*)/[^/]*/[^/]*/(?P<cluster>[^/]*)/)?`),
		Ask:        askIBM,
		Has:        []fact.Field{fact.ImageID},
		UnreachableHint: hint("Only VPC instances have a metadata service, and it has to be enabled. " +
			"To do without it, set --metadata.probe=never."),
	}
}

func askIBM(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	const base, version = "http://api.metadata.cloud.ibm.com", "?version=2026-01-30"
	grant, err := fetch.JSON[struct {
		Token string `json:"access_token"`
	}](ctx, session, fetch.Request{
		Method: http.MethodPut, URL: base + "/identity/v1/token" + version, Body: `{"expires_in":60}`,
		Header: http.Header{"Metadata-Flavor": {"ibm"}, "Content-Type": {"application/json"}},
	})
	if err != nil || grant.Token == "" {
		return wrongShape(err)
	}
	doc, err := fetch.JSON[struct {
		ID, CRN       string
		Zone, Profile struct{ Name string }
		Image         struct{ ID string }
	}](ctx, session, fetch.Request{URL: base + "/metadata/v1/instance" + version,
		Header: http.Header{"Authorization": {"Bearer " + grant.Token}}})
	if err != nil || !strings.HasPrefix(doc.CRN, "crn:") && (doc.ID == "" || doc.Zone.Name == "") {
		return wrongShape(err)
	}
	return platform.Answer{Values: ibmAccount.Extract(doc.CRN).Or(fact.Values{
		fact.Region:       platform.WithoutLastPart(doc.Zone.Name),
		fact.Zone:         doc.Zone.Name,
		fact.InstanceType: doc.Profile.Name,
		fact.InstanceID:   doc.ID,
		fact.ImageID:      doc.Image.ID,
	})}, nil
}
