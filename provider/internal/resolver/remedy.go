package resolver

import (
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// usualRemedy is the remedy for a failure that has no better one of its own.
func usualRemedy(source fact.Source, reason fact.Reason, inPod bool) string {
	switch {
	case reason == fact.Throttled && source == fact.CloudAPI:
		return "The exporter backs off and asks only until it has the value. " +
			"Setting the value with its flag avoids the call."
	case reason == fact.Throttled, reason == fact.ServerError:
		service := map[fact.Method]string{
			fact.ViaMetadata:   "metadata service",
			fact.ViaKubernetes: "Kubernetes API",
			fact.ViaCloudAPI:   "cloud's API",
		}[source.Method()]
		return "Wait for the " + service +
			" to recover: the exporter keeps its labels and asks again, at growing intervals."
	case source.Method() == fact.ViaKubernetes:
		return kubernetesRemedy(reason, inPod)
	case source == fact.Metadata && reason == fact.Denied:
		return "Check that the metadata service is enabled for this machine, " +
			"and that no filter in front of it refuses the exporter."
	case source == fact.Metadata && reason == fact.BadReply:
		return "Check what answers at the metadata address. If this machine is not on that cloud, set --cloud-provider."
	case source == fact.Metadata:
		return "Let the exporter reach the metadata service: check " +
			obstacles(inPod) + " and --metadata.timeout. " +
			"To do without it, set --metadata.probe=never."
	case source == fact.CloudAPI:
		return "Check the proxy and the firewall between this machine and the API. To do without it, " +
			"set --no-cloud-api."
	default:
		return "Correct the value where it is set, or override it with its flag."
	}
}

// obstacles names what can block a request from here.
func obstacles(inPod bool) string {
	if inPod {
		return "NetworkPolicy, the firewall"
	}
	return "the firewall"
}

func kubernetesRemedy(reason fact.Reason, inPod bool) string {
	switch {
	case reason == fact.Denied && inPod:
		return "The API server does not accept the credentials: check the service account's token."
	case reason == fact.Denied:
		return "The API server does not accept the credentials: check the user in --kubeconfig."
	case reason == fact.TLS && inPod:
		return "Check that ca.crt under --path.serviceaccount is the API server's."
	case reason == fact.TLS:
		return "Check that the CA in --kubeconfig is the API server's."
	case reason == fact.BadReply:
		return "Check the object's values, and that nothing but the API server answers at its address."
	default:
		return "Let the exporter reach the Kubernetes API: check " + obstacles(inPod) + " and --detection.timeout."
	}
}

// remedyForEmpty says how an empty field could get a value: by fixing the likeliest
// source that might have it, or else with its flag. unavailable is set if no source might.
func remedyForEmpty(f fact.Field, id identity, attempts []fact.Attempt) (remedy string, unavailable bool) {
	sources := []fact.Source{fact.Metadata, fact.Node, fact.ClusterObject, fact.CloudAPI}
	if f == fact.Cluster {
		slices.Reverse(sources)
		if object := id.distribution.Object; object != nil && !object.LastResort {
			sources = slices.Insert(sources, 0, fact.ClusterObject)
		}
	}
	if f >= fact.ZoneID && (id.cloud == nil || !slices.Contains(id.cloud.Has, f)) {
		return "This platform does not give it.", true
	}
	instead, otherwise := "", "No source here has it, and no flag sets it."
	if f.Primary() {
		instead, otherwise = " Or set --"+f.Flag()+".", "No source here has it. Set --"+f.Flag()+"."
	}
	for _, source := range sources {
		for _, a := range attempts {
			if a.Source == source && a.Problem.Remedy != "" && mightHave(id, source, f) {
				return a.Problem.Remedy + instead, false
			}
		}
	}
	return otherwise, true
}

func mightHave(id identity, source fact.Source, f fact.Field) bool {
	switch source {
	case fact.Node:
		return f != fact.AccountID || id.cloud != nil && id.cloud.ProviderID.Gives(f)
	case fact.ClusterObject:
		return id.distribution.Object != nil && slices.Contains(id.distribution.Object.Gives, f)
	case fact.CloudAPI:
		var others fact.Values
		for other := range fact.NumFields {
			if other != f {
				others[other] = "known"
			}
		}
		return id.cloud != nil && id.cloud.API != nil && id.cloud.API.Wanted(others, id.provider.Name)
	default:
		return true
	}
}
