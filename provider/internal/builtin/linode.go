package builtin

import (
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://techdocs.akamai.com/cloud-computing/docs/metadata-service-api

func linode() platform.Cloud {
	return platform.Cloud{
		Name: "linode",
		Firmware: platform.Any(platform.DMI(platform.SysVendor, "Linode"),
			platform.DMI(platform.SysVendor, "Akamai")),
		ProviderID: fact.NewPattern(`^linode://(?P<instance_id>\d*)`),
		NodeValues: func(node platform.Node, values fact.Values) fact.Values {
			return values.Or(fact.Values{fact.Region: node.Label("topology.linode.com/region")})
		},
		Ask:  askLinode,
		IPv6: "fd00:a9fe:a9fe::1",
		Has:  []fact.Field{fact.ImageID},
	}
}

func askLinode(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	token, err := fetch.SessionToken(ctx, session, fetch.LinkLocal+"/v1/token",
		http.Header{"Metadata-Token-Expiry-Seconds": {"60"}})
	if err != nil {
		return wrongShape(err)
	}
	doc, err := fetch.JSON[struct {
		ID           fetch.ID
		Region, Type string
		Image        struct{ ID fetch.ID }
		Account      string `json:"account_euuid"`
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/v1/instance", Header: http.Header{
		"Metadata-Token": {strings.Trim(token, `["]`)}, // it may come as a JSON list of one
		"Accept":         {"application/json"},
	}})
	if err != nil || !digits.Matches(string(doc.ID)) || doc.Region == "" && doc.Type == "" {
		return wrongShape(err)
	}
	return platform.Answer{Values: fact.Values{
		fact.Region:       doc.Region,
		fact.InstanceType: doc.Type,
		fact.AccountID:    doc.Account,
		fact.InstanceID:   string(doc.ID),
		fact.ImageID:      string(doc.Image.ID),
	}}, nil
}
