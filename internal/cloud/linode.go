package cloud

import (
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Linode returns Akamai's cloud.
func Linode() Cloud {
	return Cloud{
		Name:       "linode",
		Firmware:   evidence.Any(evidence.DMI("sys_vendor", "Linode"), evidence.DMI("sys_vendor", "Akamai")),
		ProviderID: regexp.MustCompile(`^linode://(?P<instance_id>\d*)`),
		Ask:        askLinode,
	}
}

func askLinode(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	token, err := fetch.SessionToken(ctx, session, fetch.LinkLocal+"/v1/token", http.Header{"Metadata-Token-Expiry-Seconds": {"60"}})
	if err != nil {
		return foreign(err)
	}
	doc, err := fetch.JSON[struct {
		ID           uint64
		Region, Type string
		Account      string `json:"account_euuid"`
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/v1/instance", Header: http.Header{
		"Metadata-Token": {strings.Trim(token, `["]`)}, // it may come as a JSON list of one
		"Accept":         {"application/json"},
	}})
	if err != nil || doc.ID == 0 || doc.Region == "" {
		return foreign(err)
	}
	return evidence.Answer{Values: fact.Values{
		fact.Region: doc.Region, fact.InstanceType: doc.Type, fact.AccountID: doc.Account, fact.InstanceID: strconv.FormatUint(doc.ID, 10),
	}}, nil
}
