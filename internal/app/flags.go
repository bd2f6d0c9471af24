package app

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/promslog"
	promslogflag "github.com/prometheus/common/promslog/flag"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/flags"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// Command is what the command line asks for.
type Command string

// The commands. CommandCheckConfig is the flag --config.check, with any command.
const (
	CommandServe       Command = "serve"
	CommandDetect      Command = "detect"
	CommandCheck       Command = "check"
	CommandCheckConfig Command = "--config.check"
)

// Flags is a parsed command line.
type Flags struct {
	Command      Command
	Settings     auto.Settings
	TTL          time.Duration
	PrefixLabels bool
	// WholeCluster is set by --scope=cluster.
	WholeCluster bool
	// Targets, if there are any, replace those of the config file.
	Targets []config.Target
	Output  Output
	Routes  RouteOptions
	Web     *web.FlagConfig
	Log     promslog.Config

	scope                 string
	checkConfig, cloudAPI bool
	// These are set if the flag was given, even as "", which turns the default file off.
	gaveConfigFile, gaveProxyFile bool
	// namesProxyFile is set if --proxy.file names a file.
	namesProxyFile bool
}

// ParseFlags reads args, which do not include the program's name. Help goes to stdout.
func ParseFlags(args []string, host provider.Host, stdout io.Writer) (*Flags, error) {
	f := Flags{Settings: auto.Settings{Host: host}}
	cli := kingpin.New(Name, "Says where this node runs, and how it knows.")
	cli.Version(version.Print(Name)).HelpFlag.Short('h')

	cli.Command("serve", "Serve the metrics. This is the default.").Default()
	detect := cli.Command("detect", "Detect once and print the result. Exits 1 if the detection fails.")
	addDetect(detect, &f.Output)
	showOnly(cli, detect, func(flag string) bool {
		return !strings.HasPrefix(flag, "web.") && flag != "cache.ttl" && flag != "notices.interval"
	})
	check := cli.Command("check", "Try each connectivity URL once through the proxy. Exits 1 if one fails.")
	flags.Output(check, &f.Output.Format, "text", "json")
	showOnly(cli, check, func(flag string) bool {
		return slices.Contains(
			[]string{"config.file", "proxy.file", "tls.ca-file", "connectivity.url", "detection.timeout"}, flag)
	})

	addOverrides(cli, &f.Settings)
	addDetection(cli, &f)
	addFiles(cli, &f)
	addWeb(cli, &f)
	promslogflag.AddFlags(cli, &f.Log)

	command, err := flags.Parse(cli, args, stdout)
	if err != nil {
		return nil, err
	}
	f.Command = Command(command)
	if f.checkConfig {
		f.Command = CommandCheckConfig
	}
	f.Settings.NoCloudAPI = !f.cloudAPI
	f.namesProxyFile = f.Settings.ProxyFile != ""
	f.Settings.AllowBadProxyFile = f.Command == CommandServe || f.Command == CommandDetect
	f.Settings.OneShot = f.Command == CommandDetect
	if f.Output.Field != "" && f.Output.Format != explain.Formats()[0] {
		return nil, errors.New("--field prints a bare value, so it cannot be used with --output")
	}
	for _, address := range *f.Web.WebListenAddresses {
		if _, port, _ := net.SplitHostPort(strings.TrimPrefix(address, "vsock://")); !validPort(address, port) {
			return nil, fmt.Errorf("--web.listen-address: want host:port or :port, not %q", address)
		}
	}
	if f.WholeCluster = f.scope == "cluster" && f.Command != CommandCheck; f.WholeCluster {
		err = f.findCluster()
	}
	return &f, err
}

// findCluster gives detect kubectl's own kubeconfig outside a pod. The server never takes one unasked.
func (f *Flags) findCluster() error {
	s := &f.Settings
	outside := s.Kubeconfig == "" && s.Getenv("KUBERNETES_SERVICE_HOST") == ""
	if outside && f.Command == CommandDetect {
		s.Kubeconfig = config.KubectlsConfig(s.Getenv)
	}
	switch {
	case outside && s.Kubeconfig == "":
		return errors.New("outside a pod, --scope=cluster needs --kubeconfig")
	case f.Output.Field != "" || f.Output.Format == "env" || f.Output.Format == "otel":
		return errors.New("--scope=cluster prints text, json or prometheus")
	default:
		return nil
	}
}

// showOnly leaves the other flags out of a command's help. It accepts them, so that one list of flags can serve
// the service, its timer and a command typed by hand.
func showOnly(cli *kingpin.Application, command *kingpin.CmdClause, uses func(flag string) bool) {
	command.PreAction(func(*kingpin.ParseContext) error {
		for _, flag := range cli.Model().Flags {
			if !uses(flag.Name) {
				cli.GetFlag(flag.Name).Hidden()
			}
		}
		return nil
	})
}

// useDefaultFiles takes the files in dir that no flag has replaced, so that a command typed by hand sees what
// the service sees.
func (f *Flags) useDefaultFiles(dir string) {
	if _, err := os.Stat(dir); err != nil {
		return
	}
	if !f.gaveConfigFile {
		f.Settings.ConfigFile = config.DefaultConfigFile(dir)
	}
	if !f.gaveProxyFile {
		f.Settings.ProxyFile, f.Settings.ProxyFileIsOptional = filepath.Join(dir, "proxy.env"), true
	}
}

func validPort(address, port string) bool {
	_, err := net.LookupPort("tcp", port)
	return port != "" && (err == nil || strings.HasPrefix(address, "vsock://"))
}

func addDetect(detect *kingpin.CmdClause, o *Output) {
	flags.Output(detect, &o.Format, explain.Formats()...)
	flags.Parsed(detect.Flag("field", "Print only this value, such as region. Exits 1 if it is empty.").PlaceHolder("NAME"),
		flags.Choose(&o.Field, explain.ValueNames()))
	flags.OutputFile(detect, &o.File)
}

func addOverrides(cli *kingpin.Application, s *auto.Settings) {
	cli.Flag("cloud-provider", "Force a provider or a cloud instead of detecting it. ($CLOUD_PROVIDER)").
		PlaceHolder("NAME").StringVar(&s.CloudProvider)
	cli.Flag("cluster-name", "Override the label cluster. ($CLUSTER_NAME)").
		PlaceHolder("VALUE").StringVar(&s.ClusterName)
	cli.Flag("region", "Override the label region.").PlaceHolder("VALUE").StringVar(&s.Region)
	cli.Flag("zone", "Override the label zone.").PlaceHolder("VALUE").StringVar(&s.Zone)
	cli.Flag("instance-type", "Override the label instance_type.").PlaceHolder("VALUE").StringVar(&s.InstanceType)
	cli.Flag("account-id", "Override the label account_id.").PlaceHolder("VALUE").StringVar(&s.AccountID)
}

func addDetection(cli *kingpin.Application, f *Flags) {
	s := &f.Settings
	flags.OneOf(cli.Flag("scope", "node reports this machine. cluster also lists and watches every Node of its cluster."),
		&f.scope, "node", "cluster")
	cli.Flag("node-name", "The name of this Kubernetes node. ($NODE_NAME)").PlaceHolder("NAME").StringVar(&s.NodeName)
	flags.Duration(cli.Flag("cache.ttl", "How long a result is served before a scrape refreshes it. At least 1s."),
		&f.TTL, fact.DefaultTTL, 0)
	flags.Duration(cli.Flag("detection.timeout", "The limit on one whole detection, and on one connectivity check."),
		&s.DetectionTimeout, fact.DefaultTimeout, 1)
	flags.Duration(cli.Flag("metadata.timeout", "The limit on one request to a metadata service."),
		&s.MetadataTimeout, fact.DefaultMetadataTimeout, 1)
	flags.OneOf(cli.Flag("metadata.probe",
		"When to ask a metadata service: auto (if evidence points to its cloud), always or never."),
		&s.MetadataProbe, "auto", "always", "never")
	cli.Flag("metadata.endpoint", "Send every request for a metadata service to this base URL.").
		PlaceHolder("URL").StringVar(&s.MetadataEndpoint)
	cli.Flag("cloud-api", "Ask EC2 or Azure Resource Manager for what no other source has.").
		Default("true").BoolVar(&f.cloudAPI)
	cli.Flag("kubeconfig", "Read the Node with this kubeconfig instead of the pod's service account.").
		PlaceHolder("FILE").StringVar(&s.Kubeconfig)
	cli.Flag("path.sysfs", "Where sysfs is mounted.").Default(fact.DefaultSysfs).StringVar(&s.Sysfs)
	cli.Flag("path.serviceaccount", "Where the service account is mounted.").
		Default(fact.DefaultServiceAccount).StringVar(&s.ServiceAccount)
	cli.Flag("azure.config-file", "An azure.json, as JSON or YAML. Reloaded when it changes.").
		PlaceHolder("FILE").StringVar(&s.AzureConfigFile)
	cli.Flag("azure.environment-file", "The description of a custom Azure environment. ($AZURE_ENVIRONMENT_FILEPATH)").
		PlaceHolder("FILE").StringVar(&s.AzureEnvironmentFile)
	cli.Flag("azure.resource-manager-endpoint",
		"Resource Manager's URL, from which login and audience are discovered.").
		PlaceHolder("URL").StringVar(&s.AzureResourceManagerEndpoint)
	flags.Repeated(cli.Flag("tags.allow", "Export the machine's tags with these keys. Repeatable, or with commas.").
		PlaceHolder("KEY"), func(text string) error {
		s.Tags = append(s.Tags, strings.Split(text, ",")...)
		return nil
	})
	cli.Flag("notices", "Poll for interruption and maintenance notices. This changes how Azure and GCE behave.").
		BoolVar(&s.Notices)
	flags.Duration(cli.Flag("notices.interval", "The time between polls for notices. At least 1s."),
		&s.NoticesInterval, fact.DefaultNoticesInterval, 1)
	cli.Flag("metrics.prefix-labels", "Name three labels cloud_cluster, cloud_region and cloud_zone.").
		BoolVar(&f.PrefixLabels)
}

func addFiles(cli *kingpin.Application, f *Flags) {
	flags.LastOf(cli.Flag("config.file", "A YAML file of settings. Reloaded when it changes. "+
		"On Linux the default is "+config.DefaultDir+"/config.yml, if it exists.").
		IsSetByUser(&f.gaveConfigFile).PlaceHolder("FILE"), &f.Settings.ConfigFile)
	flags.LastOf(cli.Flag("state.file", "Keep the result in this file, so that labels survive a restart during an outage.").
		PlaceHolder("FILE"), &f.Settings.StateFile)
	cli.Flag("config.check", "Check every file, say which proxy applies, send nothing, and exit.").
		BoolVar(&f.checkConfig)
	flags.LastOf(cli.Flag("proxy.file",
		"An environment file, systemd drop-in or aksedge-config.json that sets the proxy. Reloaded when it changes. "+
			"On Linux the default is "+config.DefaultDir+"/proxy.env, if it exists.").
		IsSetByUser(&f.gaveProxyFile).PlaceHolder("FILE"), &f.Settings.ProxyFile)
	cli.Flag("tls.ca-file",
		"Extra CA certificates for cloud APIs, sign-in, proxies and checks. Reloaded when it changes.").
		PlaceHolder("FILE").StringVar(&f.Settings.CAFile)
	flags.ConnectivityURL(cli.Flag, &f.Targets)
}

func addWeb(cli *kingpin.Application, f *Flags) {
	f.Web = kingpinflag.AddFlags(cli, ":19637")
	flags.Parsed(cli.Flag("web.telemetry-path", "Where the metrics are served.").Default("/metrics"),
		func(path string) error {
			f.Routes.TelemetryPath = path
			return CheckTelemetryPath(path)
		})
	cli.Flag("web.disable-exporter-metrics", "Leave out the go_* and process_* metrics.").
		BoolVar(&f.Routes.DisableExporterMetrics)
	cli.Flag("web.enable-lifecycle", "Allow POST /-/reload.").BoolVar(&f.Routes.EnableLifecycle)
}
