package cloud

import (
	"context"
	"net/http"
	"regexp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Alibaba returns Alibaba Cloud.
func Alibaba() Cloud {
	return Cloud{
		Name:       "alibaba",
		Firmware:   evidence.DMI("product_name", "Alibaba Cloud ECS"),
		ProviderID: regexp.MustCompile(`^(?:alicloud://)?(?P<region>[a-z]+(?:-[a-z0-9]+)+)\.(?P<instance_id>i-[0-9a-z]+)$`),
		Ask:        askAlibaba,
	}
}

func askAlibaba(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	const base = "http://100.100.100.200/latest/"
	header := http.Header{}
	token, err := fetch.SessionToken(ctx, session, base+"api/token", http.Header{"X-Aliyun-Ecs-Metadata-Token-Ttl-Seconds": {"60"}})
	switch fact.StatusOf(err) {
	case http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed: // tokens are optional outside hardened mode
	default:
		if err != nil {
			return foreign(err)
		}
		header.Set("X-Aliyun-Ecs-Metadata-Token", token)
	}
	r := fetch.KeysUnder(ctx, session, base+"meta-data/", header)
	region, zone := r.Need("region-id", dashedName), r.Need("zone-id", dashedName)
	if r.Err() != nil || region == zone {
		return foreign(r.Err())
	}
	values := fact.Values{
		fact.Region: region, fact.Zone: zone, fact.InstanceType: r.Want("instance/instance-type", word),
		fact.AccountID: r.Want("owner-account-id", digits), fact.InstanceID: r.Want("instance-id", word),
	}
	return evidence.Answer{Values: values}, r.Err()
}
