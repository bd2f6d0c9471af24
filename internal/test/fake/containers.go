package fake

import "fmt"

// With returns the machine with these environment variables.
func (m Machine) With(env map[string]string) Machine {
	m.Env = env
	return m
}

// ECSTask returns a task of that launch type on a host.
func ECSTask(host Machine, launchType string) Machine {
	task := Files{"/v4/7d1c/task": fmt.Sprintf(`{"Cluster":"arn:aws:ecs:eu-west-1:012345678901:cluster/shop","LaunchType":%q,"Revision":"7",`+
		`"TaskARN":"arn:aws:ecs:eu-west-1:012345678901:task/shop/9f8e7d6c5b4a","AvailabilityZone":"eu-west-1b"}`, launchType)}
	if host.Metadata == nil {
		host.Metadata = Files{}
	}
	host.Metadata = Except("/v4/", task, host.Metadata)
	env := map[string]string{"ECS_CONTAINER_METADATA_URI_V4": "http://ecs-agent.example/v4/7d1c", "AWS_REGION": "eu-west-1"}
	if launchType != "EXTERNAL" {
		env["AWS_EXECUTION_ENV"] = "AWS_ECS_" + launchType
	}
	return host.With(env)
}

// containers returns a container on each platform other than Kubernetes. Most
// can see the firmware, or even the metadata service, of a host that is not theirs.
func containers() map[string]Machine {
	type env = map[string]string
	ec2, vm, hardware := Tagged().Machine(), VM().Machine(), Machine{Name: "box", DMI: Files{"sys_vendor": "Supermicro"}}
	google := func(zone string) Machine {
		return Machine{Name: "localhost", DMI: hardware.DMI, Metadata: googleServer(Files{
			"project/project-id": "acme-prod", "instance/id": "0087e2c1d4f9ab",
			"instance/region": "projects/73519/regions/europe-west4", "instance/zone": "projects/73519/zones/" + zone,
		})}
	}
	const owner = Subscription + "+shop-WestEuropewebspace"
	return map[string]Machine{
		"ecs-fargate":         ECSTask(ec2, "FARGATE"),
		"ecs-ec2":             ECSTask(ec2, "EC2"),
		"ecs-anywhere":        ECSTask(hardware, "EXTERNAL"),
		"ecs-anywhere-on-gce": ECSTask(GCE("europe-west4-a", nil), "EXTERNAL"),
		"lambda":              ec2.With(env{"AWS_LAMBDA_FUNCTION_NAME": "resize", "AWS_REGION": "us-east-2", "AWS_LAMBDA_LOG_STREAM_NAME": "2030/01/02/[$LATEST]c4f1"}),
		"cloud-run":           google("europe-west4-1").With(env{"K_SERVICE": "web", "K_CONFIGURATION": "web"}),
		"cloud-functions":     google("europe-west4-1").With(env{"K_CONFIGURATION": "resize", "FUNCTION_TARGET": "Resize"}),
		"app-engine":          google("eu6").With(env{"GAE_ENV": "standard", "GAE_SERVICE": "default", "GAE_INSTANCE": "00c61b"}),
		"app-engine-flexible": GCE("europe-west4-a", nil).With(env{"GAE_SERVICE": "default"}),
		"app-service":         vm.With(env{"WEBSITE_SITE_NAME": "shop", "REGION_NAME": "East US 2", "WEBSITE_OWNER_NAME": owner, "WEBSITE_INSTANCE_ID": "3f2a"}),
		"azure-functions":     vm.With(env{"WEBSITE_SITE_NAME": "resize", "FUNCTIONS_WORKER_RUNTIME": "custom", "WEBSITE_OWNER_NAME": owner, "WEBSITE_POD_NAME": "0--5c"}),
		"container-apps": vm.With(env{
			"CONTAINER_APP_NAME": "web", "CONTAINER_APP_REPLICA_NAME": "web--2-7f9c", "KUBERNETES_SERVICE_HOST": "kubernetes.example",
			"CONTAINER_APP_ENV_DNS_SUFFIX": "redhill-5e6f.northeurope.azurecontainerapps.io",
		}),
		"fly": hardware.With(env{"FLY_MACHINE_ID": "e286de4f", "FLY_REGION": "cdg", "PRIMARY_REGION": "iad"}),
	}
}
