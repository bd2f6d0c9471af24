package cloud

import (
	"context"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Tencent returns Tencent Cloud.
func Tencent() Cloud {
	return Cloud{
		Name:       "tencent",
		Firmware:   evidence.DMIMatches("sys_vendor", "Tencent", func(vendor string) bool { return strings.Contains(vendor, "Tencent") }),
		ProviderID: regexp.MustCompile(`^qcloud://(?:.*/(?P<instance_id>ins-[0-9a-z]+)$)?`),
		Ask:        askTencent,
		// The Node may say gz, 100003 and QCLOUD, where the metadata service says
		// ap-guangzhou, ap-guangzhou-3 and a type. One place gets one spelling.
		Node: func(_ evidence.Node, values fact.Values) fact.Values {
			values[fact.Region] = dashedName.FindString(values[fact.Region])
			values[fact.Zone] = dashedName.FindString(values[fact.Zone])
			if values[fact.InstanceType] == "QCLOUD" {
				values[fact.InstanceType] = ""
			}
			return values
		},
	}
}

func askTencent(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	r := fetch.KeysUnder(ctx, session, "http://metadata.tencentyun.com/latest/meta-data/", nil)
	// EC2 has placement/region too, but no placement/zone.
	zone, region := r.Need("placement/zone", dashedName), r.Need("placement/region", dashedName)
	if r.Err() != nil || region == zone {
		return foreign(r.Err())
	}
	values := fact.Values{
		fact.Region: region, fact.Zone: zone, fact.InstanceType: r.Want("instance/instance-type", word),
		fact.AccountID: r.Want("app-id", digits), fact.InstanceID: r.Want("instance-id", word),
	}
	return evidence.Answer{Values: values}, r.Err()
}
