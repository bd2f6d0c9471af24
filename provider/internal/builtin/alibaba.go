package builtin

import (
	"context"
	"net/http"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://www.alibabacloud.com/help/en/ecs/user-guide/view-instance-metadata

func alibaba() platform.Cloud {
	return platform.Cloud{
		Name: "alibaba",
		Firmware: platform.Any(platform.DMI(platform.ProductName, "Alibaba Cloud ECS"),
			platform.DMI(platform.SysVendor, "Alibaba Cloud")),
		ProviderID: fact.NewPattern(
			`^(?:alicloud://)?(?P<region>[a-z]+(?:-[a-z0-9]+)+)\.(?P<instance_id>i-[0-9a-z]+)$`),
		Ask:     askAlibaba,
		Notices: alibabaNotices(),
		Has:     []fact.Field{fact.ImageID},
	}
}

const (
	alibabaBase        = "http://100.100.100.200/latest/"
	alibabaTokenHeader = "X-Aliyun-Ecs-Metadata-Token"
)

// alibabaToken returns "" where none is handed out. Tokens are optional outside hardened mode.
func alibabaToken(ctx context.Context, session *fetch.Session, seconds string) (string, error) {
	token, err := fetch.SessionToken(ctx, session, alibabaBase+"api/token",
		http.Header{alibabaTokenHeader + "-Ttl-Seconds": {seconds}})
	if fetch.TokenIsOptional(fact.StatusOf(err)) {
		return "", nil
	}
	return token, err
}

func askAlibaba(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	token, err := alibabaToken(ctx, session, "60")
	if err != nil {
		return wrongShape(err)
	}
	r := fetch.KeysUnder(ctx, session, alibabaBase+"meta-data/", fetch.Header(alibabaTokenHeader, token))
	region, zone := r.Need("region-id", dashedName), r.Want("zone-id", dashedName)
	if region == "" || region == zone {
		return wrongShape(r.Err())
	}
	values := fact.Values{
		fact.Region:       region,
		fact.Zone:         zone,
		fact.InstanceType: r.Want("instance/instance-type", word),
		fact.AccountID:    r.Want("owner-account-id", digits),
		fact.InstanceID:   r.Want("instance-id", word),
		fact.ImageID:      r.Want("image-id", word),
	}
	return platform.Answer{Values: values, Tags: listedTags(r, "tags/instance/", e.AllowedTags)}, r.Err()
}
