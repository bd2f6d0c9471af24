package builtin

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://www.tencentcloud.com/document/product/213/4934

func tencent() platform.Cloud {
	return platform.Cloud{
		Name: "tencent",
		Firmware: platform.DMIMatches(platform.SysVendor, "Tencent", func(vendor string) bool {
			return strings.Contains(vendor, "Tencent")
		}),
		ProviderID: fact.NewPattern(`^qcloud://(?:.*/(?P<instance_id>ins-[0-9a-z]+)$)?`),
		Ask:        askTencent,
		Notices: &platform.Notices{
			Kinds:   []fact.NoticeKind{fact.Preemption},
			NewPoll: func(*platform.Evidence) platform.PollFunc { return pollTencent },
		},
		Has: []fact.Field{fact.ImageID},
		// The Node's usual labels may say gz and 100003, where the metadata service says
		// ap-guangzhou and ap-guangzhou-3. Only the long forms are used.
		NodeValues: func(node platform.Node, values fact.Values) fact.Values {
			values[fact.Zone] = cmp.Or(dashedName.Find(values[fact.Zone]),
				dashedName.Find(node.Label("topology.com.tencent.cloud.csi.cbs/zone")))
			values[fact.Region] = cmp.Or(dashedName.Find(values[fact.Region]),
				platform.WithoutLastPart(values[fact.Zone]))
			return values
		},
	}
}

const tencentBase = "http://metadata.tencentyun.com/latest/meta-data/"

func askTencent(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	r := fetch.KeysUnder(ctx, session, tencentBase, nil)
	// EC2 has placement/region too, but no placement/zone.
	zone, region := r.Need("placement/zone", dashedName), r.Want("placement/region", dashedName)
	if zone == "" || region == zone {
		return wrongShape(r.Err())
	}
	values := fact.Values{
		fact.Region:       cmp.Or(region, platform.WithoutLastPart(zone)),
		fact.Zone:         zone,
		fact.InstanceType: r.Want("instance/instance-type", word),
		fact.AccountID:    r.Want("app-id", digits),
		fact.InstanceID:   r.Want("instance-id", word),
		fact.ImageID:      r.Want("instance/image-id", word),
	}
	return platform.Answer{Values: values}, r.Err()
}

func pollTencent(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
	get := func(path string) (string, error) { return fetch.Text(ctx, session, tencentBase+path, nil) }
	// The time is China's in every region, and has no zone mark.
	return pollSpotTermination(session, "spot/termination-time", "placement/zone", time.FixedZone("", 8*60*60), get)
}
