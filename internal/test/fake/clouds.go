package fake

import (
	"maps"
	"net/http"
)

// Clouds returns a plain machine on each cloud that has a metadata service, by the cloud's name.
func Clouds() map[string]Machine {
	const userData = `"user_data":"` + Secret + `"`
	machine := func(file, mark string, metadata http.Handler) Machine {
		return Machine{Name: "node-1", DMI: Files{file: mark}, Metadata: metadata}
	}
	// Several clouds answer some of EC2's paths too.
	likeEC2 := func(files Files) Files {
		maps.Copy(files, Files{"instance-id": "i-0000abcd", "instance-type": "m1.small", "placement/availability-zone": "nova"}.Under("/latest/meta-data/"))
		return files
	}
	withToken := func(path, request, reply, header, token string, files Files) http.Handler {
		return Except(path, requireAny(request, Files{"PUT " + path: reply}), Require(header, token, http.StatusUnauthorized, files))
	}
	ibm := machine("sys_vendor", "QEMU", withToken("/identity/v1/token", "Metadata-Flavor", `{"access_token":"`+Secret+`"}`,
		"Authorization", "Bearer "+Secret, Files{
			"/metadata/v1/instance": `{"id":"0717_e21b","crn":"crn:v1:bluemix:public:is:us-south-1:a/aa2432b1::instance:0717_e21b",` +
				`"zone":{"name":"us-south-1"},"profile":{"name":"bx2-4x16"},"image":{"id":"r006-9aaf"}}`,
		}))
	ibm.DMI["chassis_vendor"] = "IBM:Cloud Compute Server 1.0:bx2-4x16"
	hetzner := machine("sys_vendor", "Hetzner", likeEC2(Files{
		"instance-id": "42424242", "region": "eu-central", "availability-zone": "fsn1-dc14",
	}.Under("/hetzner/v1/metadata/")))
	hetzner.DMI["product_name"] = "vServer"
	openStack := func(file, mark, more string) Machine {
		return machine(file, mark, likeEC2(Files{
			"/openstack/latest/meta_data.json": `{"uuid":"d8e02d56","project_id":"f7ac731c","admin_pass":"` + Secret + `",` + more + `}`,
		}))
	}
	ovh := openStack("product_name", "OpenStack Nova", `"availability_zone":"nova"`)
	ovh.Args = []string{"--cloud-provider=ovh"} // only its managed service names it
	return map[string]Machine{
		"aws":   Instance().Machine(),
		"gcp":   GCE("europe-west4-a", nil),
		"azure": VM().Machine(),
		"oracle": machine("chassis_asset_tag", "OracleCloud.com", Require("Authorization", "Bearer Oracle", http.StatusUnauthorized, Files{
			"/opc/v2/instance/": `{"id":"ocid1.instance.oc1.phx.anyhq","region":"phx","canonicalRegionName":"us-phoenix-1",` +
				`"image":"ocid1.image.oc1.phx.aaaai","faultDomain":"FAULT-DOMAIN-2",` +
				`"availabilityDomain":"EMIr:PHX-AD-2","shape":"VM.Standard.E5.Flex","tenantId":"ocid1.tenancy.oc1..aaaab","metadata":{` + userData + `}}`,
		})),
		"alibaba": machine("product_name", "Alibaba Cloud ECS", withToken("/latest/api/token", "X-Aliyun-Ecs-Metadata-Token-Ttl-Seconds", Secret,
			"X-Aliyun-Ecs-Metadata-Token", Secret, Files{
				"region-id": "cn-hangzhou", "zone-id": "cn-hangzhou-k", "instance/instance-type": "ecs.g7.large",
				"owner-account-id": "1609342561", "instance-id": "i-bp13znx0m", "image-id": "aliyun_3_x64_20G.vhd",
			}.Under("/latest/meta-data/"))),
		"tencent": machine("sys_vendor", "Tencent Cloud", Files{
			"placement/region": "ap-guangzhou", "placement/zone": "ap-guangzhou-3", "instance/instance-type": "S5.MEDIUM4",
			"app-id": "1250000123", "instance-id": "ins-9bxebleo", "instance/image-id": "img-eb30mz89",
		}.Under("/latest/meta-data/")),
		"ibm": ibm,
		"digitalocean": machine("sys_vendor", "DigitalOcean", Files{
			"/metadata/v1.json": `{"droplet_id":2756294,"region":"ams3","tags":["k8s:worker"],` + userData + `}`,
		}),
		"hetzner": hetzner,
		"linode": machine("sys_vendor", "Linode", withToken("/v1/token", "Metadata-Token-Expiry-Seconds", Secret, "Metadata-Token", Secret, Files{
			"/v1/instance": `{"id":53120987,"region":"us-ord","type":"g6-standard-2","account_euuid":"E1AF5EEC-526F","image":{"id":"linode/debian13"}}`,
		})),
		"scaleway": machine("sys_vendor", "Scaleway", Files{
			"/conf": `{"id":"5a33b4ab","zone":"fr-par-2","commercial_type":"PRO2-S","project":"b7c1e9d2","image":{"id":"7d1f"},"location":{"cluster_id":"32"}}`,
		}),
		"vultr": machine("sys_vendor", "Vultr", likeEC2(Files{
			"/v1.json": `{"instance-v2-id":"36e9cf60","region":{"regioncode":"EWR"},` + userData + `}`,
		})),
		"upcloud": machine("sys_vendor", "UpCloud", Files{
			"/metadata/v1.json": `{"cloud_name":"upcloud","instance_id":"00bf9504","region":"fi-hel2",` + userData + `}`,
		}),
		"exoscale": machine("product_name", "Exoscale Compute Platform", Files{
			"availability-zone": "CH-GVA-2", "instance-id": "5b1f0c2e-77aa", "service-offering": "Small 2gb 2cpu",
		}.Under("/1.0/meta-data/")),
		"yandex": machine("sys_vendor", "Yandex", withHeader("Metadata-Flavor", "Google", Require("Metadata-Flavor", "Google", http.StatusForbidden, Files{
			"zone": "projects/b1g0/zones/ru-central1-d", "id": "fhm3k2l9q0r7s8t1u4v5",
		}.Under("/computeMetadata/v1/instance/")))),
		"outscale": machine("sys_vendor", "3DS Outscale", Files{
			"placement/availability-zone": "cloudgouv-eu-west-1b", "instance-type": "tinav6.c2r4p2", "instance-id": "i-4f1a9c3e",
		}.Under("/latest/meta-data/")),
		"openstack": openStack("product_name", "OpenStack Nova", `"availability_zone":"nova"`),
		"huawei":    openStack("chassis_asset_tag", "HUAWEICLOUD", `"availability_zone":"ap-southeast-3b","region_id":"ap-southeast-3","instance_type":"c7.large.2"`),
		"samsung":   openStack("chassis_asset_tag", "Samsung Cloud Platform", `"availability_zone":"kr-west1-a"`),
		"ovh":       ovh,
	}
}
