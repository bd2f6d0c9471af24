package builtin

import (
	"context"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func tencent() platform.Cloud {
	return platform.Cloud{
		Name:       "tencent",
		Firmware:   platform.DMIMatches(platform.SysVendor, "Tencent", func(vendor string) bool { return strings.Contains(vendor, "Tencent") }),
		ProviderID: fact.NewPattern(`^qcloud://(?:.*/(?P<instance_id>ins-[0-9a-z]+)$)?`),
		Ask:        askTencent,
		// The Node may say gz, 100003 and QCLOUD, where the metadata service says
		// ap-guangzhou, ap-guangzhou-3 and a type. One place gets one spelling.
		NodeValues: func(_ platform.Node, values fact.Values) fact.Values {
			values[fact.Region] = dashedName.Find(values[fact.Region])
			values[fact.Zone] = dashedName.Find(values[fact.Zone])
			if values[fact.InstanceType] == "QCLOUD" {
				values[fact.InstanceType] = ""
			}
			return values
		},
	}
}

func askTencent(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	r := fetch.KeysUnder(ctx, session, "http://metadata.tencentyun.com/latest/meta-data/", nil)
	// EC2 has placement/region too, but no placement/zone.
	zone, region := r.Need("placement/zone", dashedName), r.Need("placement/region", dashedName)
	if r.Err() != nil || region == zone {
		return wrongShape(r.Err())
	}
	values := fact.Values{
		fact.Region: region, fact.Zone: zone, fact.InstanceType: r.Want("instance/instance-type", word),
		fact.AccountID: r.Want("app-id", digits), fact.InstanceID: r.Want("instance-id", word),
	}
	return platform.Answer{Values: values}, r.Err()
}

func tke() platform.Distribution {
	return platform.Distribution{
		Name: "tke", Cloud: "tencent", Managed: true,
		Marker: platform.Any(platform.Label("cloud.tencent.com/node-instance-id"), platform.Kubelet("-tke.")),
	}
}
