package cloud

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// IBM returns IBM Cloud. Its firmware has no known mark.
func IBM() Cloud {
	return Cloud{
		Name:       "ibm",
		ProviderID: regexp.MustCompile(`^ibm://(?:(?P<account_id>[^/]*)/[^/]*/[^/]*/(?P<cluster>[^/]*)/)?`),
		Ask:        askIBM,
		Unblock:    "Only VPC instances with the metadata service enabled answer. Nothing is needed while the Node gives the labels.",
	}
}

var ibmAccount = regexp.MustCompile(`^crn:(?:[^:]*:){5}a/(?P<account_id>[^:]+):`)

func askIBM(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	const base, version = "http://api.metadata.cloud.ibm.com", "?version=2026-01-30"
	grant, err := fetch.JSON[struct {
		Token string `json:"access_token"`
	}](ctx, session, fetch.Request{
		Method: http.MethodPut, URL: base + "/identity/v1/token" + version, Body: `{"expires_in":60}`,
		Header: http.Header{"Metadata-Flavor": {"ibm"}, "Content-Type": {"application/json"}},
	})
	if err != nil || grant.Token == "" {
		return foreign(err)
	}
	doc, err := fetch.JSON[struct {
		ID, CRN       string
		Zone, Profile struct{ Name string }
	}](ctx, session, fetch.Request{URL: base + "/metadata/v1/instance" + version, Header: http.Header{"Authorization": {"Bearer " + grant.Token}}})
	if err != nil || !strings.HasPrefix(doc.CRN, "crn:") {
		return foreign(err)
	}
	return evidence.Answer{Values: evidence.Extract(ibmAccount, doc.CRN).Or(fact.Values{
		fact.Region: WithoutLastPart(doc.Zone.Name), fact.Zone: doc.Zone.Name, fact.InstanceType: doc.Profile.Name, fact.InstanceID: doc.ID,
	})}, nil
}
