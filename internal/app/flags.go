package app

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/promslog"
	promslogflag "github.com/prometheus/common/promslog/flag"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cache"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/resolver"
)

// ErrAnswered means that the help or the version has been printed.
var ErrAnswered = errors.New("nothing is left to do")

// Flags is a parsed command line.
type Flags struct {
	// Detect is set for the command detect, and Check for --config.check.
	Detect, Check bool
	Output        Output
	Exporter      Options
	Routes        RouteOptions
	Web           *web.FlagConfig
	Log           promslog.Config
}

// ParseFlags reads args, which do not include the program's name. Help goes to stdout.
func ParseFlags(args []string, stdout io.Writer) (*Flags, error) {
	var f Flags
	cli := kingpin.New(Name, "Says where this node runs, and how it knows.")
	answered := false
	cli.UsageWriter(stdout).Terminate(func(int) { answered, cli = true, cli.UsageWriter(io.Discard) })
	cli.Version(version.Print(Name)).HelpFlag.Short('h')

	cli.Command("serve", "Serve the metrics.").Default()
	detect := cli.Command("detect", "Detect once and print the result. Exits 1 if the detection fails.")
	oneOf(detect.Flag("output", "The form of the result: text, json or prometheus."), &f.Output, Text, JSON, Prometheus)

	addOverrides(cli, &f.Exporter.Config)
	addDetection(cli, &f.Exporter)
	addFiles(cli, &f)
	addWeb(cli, &f)
	promslogflag.AddFlags(cli, &f.Log)

	command, err := cli.Parse(args)
	switch {
	case answered:
		return nil, ErrAnswered
	case err != nil:
		return nil, err
	}
	f.Detect = command == detect.FullCommand()
	for _, address := range *f.Web.WebListenAddresses {
		if _, port, _ := net.SplitHostPort(strings.TrimPrefix(address, "vsock://")); !validPort(address, port) {
			return nil, fmt.Errorf("--web.listen-address: want host:port or :port, not %q", address)
		}
	}
	return &f, nil
}

func validPort(address, port string) bool {
	_, err := net.LookupPort("tcp", port)
	return port != "" && (err == nil || strings.HasPrefix(address, "vsock://"))
}

func addOverrides(cli *kingpin.Application, c *config.Flags) {
	cli.Flag("cloud-provider", "Force a provider or a cloud instead of detecting it. ($CLOUD_PROVIDER)").PlaceHolder("NAME").StringVar(&c.Provider)
	for f := range fact.NumFields {
		help := "Override the label " + f.String() + "."
		if f == fact.Cluster {
			help += " ($CLUSTER_NAME)"
		}
		if f.Primary() {
			cli.Flag(f.Flag(), help).PlaceHolder("VALUE").StringVar(&c.Overrides[f])
		}
	}
}

func addDetection(cli *kingpin.Application, o *Options) {
	d := &o.Detection
	cli.Flag("node-name", "The name of this Kubernetes node. ($NODE_NAME)").PlaceHolder("NAME").StringVar(&d.NodeName)
	duration(cli.Flag("cache.ttl", "How long a result is served before a scrape refreshes it. At least 1s."), &o.TTL, cache.DefaultTTL, 0)
	duration(cli.Flag("detection.timeout", "The limit on one whole detection."), &d.Timeout, resolver.DefaultTimeout, 1)
	duration(cli.Flag("metadata.timeout", "The limit on one request to a metadata service."), &d.MetadataTimeout, builtin.DefaultMetadataTimeout, 1)
	oneOf(cli.Flag("metadata.probe", "When to ask a metadata service: auto (if evidence points to its cloud), always or never."),
		&d.Probe, resolver.ProbeAuto, resolver.ProbeAlways, resolver.ProbeNever)
	parsed(cli.Flag("metadata.endpoint", "Send every request for a metadata service to this base URL.").PlaceHolder("URL"), func(text string) (err error) {
		if strings.TrimSpace(text) != "" {
			d.Endpoint, err = builtin.ParseEndpoint(text)
		}
		return err
	})
	cli.Flag("cloud-api", "Ask EC2 or Azure Resource Manager for what no other source has.").Default("true").BoolVar(&d.CloudAPI)
	cli.Flag("kubeconfig", "Read the Node with this kubeconfig instead of the pod's service account.").PlaceHolder("FILE").StringVar(&d.Kubeconfig)
	cli.Flag("path.sysfs", "Where sysfs is mounted.").Default(builtin.DefaultSysfs).StringVar(&d.Sysfs)
	cli.Flag("path.serviceaccount", "Where the service account is mounted.").Default(builtin.DefaultServiceAccount).StringVar(&d.ServiceAccount)
	cli.Flag("azure.config-file", "An azure.json, as JSON or YAML.").PlaceHolder("FILE").StringVar(&d.Azure.ConfigFile)
	cli.Flag("azure.environment-file", "The description of a custom Azure environment. ($AZURE_ENVIRONMENT_FILEPATH)").
		PlaceHolder("FILE").StringVar(&d.Azure.EnvironmentFile)
	cli.Flag("azure.resource-manager-endpoint", "Resource Manager's URL, from which login and audience are discovered.").
		PlaceHolder("URL").StringVar(&d.Azure.Endpoint)
	cli.Flag("metrics.prefix-labels", "Name three labels cloud_cluster, cloud_region and cloud_zone.").BoolVar(&o.PrefixLabels)
}

func addFiles(cli *kingpin.Application, f *Flags) {
	c := &f.Exporter.Config
	cli.Flag("config.file", "A YAML file of settings. Reloaded when it changes.").PlaceHolder("FILE").StringVar(&c.ConfigFile)
	cli.Flag("config.check", "Check every file, send nothing, and exit.").BoolVar(&f.Check)
	cli.Flag("proxy.file", "An environment file, systemd drop-in or aksedge-config.json that sets the proxy. Reloaded when it changes.").
		PlaceHolder("FILE").StringVar(&c.ProxyFile)
	cli.Flag("tls.ca-file", "Extra root certificates for cloud APIs, sign-in, proxies and checks. Reloaded when it changes.").
		PlaceHolder("FILE").StringVar(&c.CAFile)
	cli.Flag("connectivity.url", "An https URL to check with each refresh. Repeatable.").PlaceHolder("URL").StringsVar(&c.ConnectivityURLs)
}

func addWeb(cli *kingpin.Application, f *Flags) {
	f.Web = kingpinflag.AddFlags(cli, ":19637")
	parsed(cli.Flag("web.telemetry-path", "Where the metrics are served.").Default("/metrics"), func(path string) error {
		f.Routes.TelemetryPath = path
		return CheckTelemetryPath(path)
	})
	cli.Flag("web.disable-exporter-metrics", "Leave out the go_* and process_* metrics.").BoolVar(&f.Routes.DisableExporterMetrics)
	cli.Flag("web.enable-lifecycle", "Allow POST /-/reload.").BoolVar(&f.Routes.EnableLifecycle)
}
