//go:build e2e

package e2e

import "testing"

const detectThere = `"$0" detect --output=env --metadata.endpoint="$METADATA" --path.sysfs="$SYSFS"`

// moto checks the signature of the request, and the policy of the instance's role.
func TestEC2AndIAMOfMoto(t *testing.T) {
	t.Parallel()
	for action, cluster := range map[string]string{"ec2:DescribeInstances": "prod", "s3:GetObject": ""} {
		wantAll(t, run(t, "", "env", `TAGS={"eks:cluster-name": "prod"}`, "ALLOW="+action,
			"internal/test/e2e/real/moto", "sh", "-c", detectThere, built("cloud_provider_exporter")),
			"CLOUD_INFO_CLUSTER="+cluster+"\n", "CLOUD_INFO_ACCOUNT_ID=123456789012\n", "CLOUD_INFO_INSTANCE_TYPE=m6i.large\n")
	}
}

func TestMetadataServiceOfNova(t *testing.T) {
	t.Parallel()
	wantAll(t, run(t, "", "env", `INSTANCE={"availability_zone": "rack-7"}`,
		"internal/test/e2e/real/openstack", "sh", "-c", detectThere, built("cloud_provider_exporter")),
		"CLOUD_INFO_CLOUD=openstack\n", "CLOUD_INFO_ZONE=rack-7\n", "CLOUD_INFO_INSTANCE_TYPE=m1.small\n",
		"CLOUD_INFO_ACCOUNT_ID=5f1d0c9e8b7a4d63a2c41e0f9b8d7c6a\n")
}
