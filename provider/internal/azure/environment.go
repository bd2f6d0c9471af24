package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

const (
	stackCloud     = "AzureStackCloud"
	endpointForm   = "an https URL with no user or query, such as https://management.region.example"
	endpointRemedy = "Set --azure.resource-manager-endpoint, or give an environment file or an azure.json that has it."
)

// environment is one Azure: everything that a call to it needs to know.
type environment struct {
	name            string
	resourceManager string
	login           string
	audience        string
}

// builtIn lists the environments that are known by name, the public one first.
func builtIn() []environment {
	return []environment{
		{"AzurePublicCloud", "https://management.azure.com", "https://login.microsoftonline.com",
			"https://management.core.windows.net/"},
		{"AzureUSGovernmentCloud", "https://management.usgovcloudapi.net", "https://login.microsoftonline.us",
			"https://management.core.usgovcloudapi.net/"},
		{"AzureChinaCloud", "https://management.chinacloudapi.cn", "https://login.chinacloudapi.cn",
			"https://management.core.chinacloudapi.cn/"},
	}
}

// knownAs returns the built-in environment that has this name or login URL.
func knownAs(name string) (environment, bool) {
	switch strings.ToLower(strings.TrimSuffix(name, "/")) {
	case "azurecloud", "https://login.windows.net":
		name = "AzurePublicCloud"
	case "https://login.partner.microsoftonline.cn":
		name = "AzureChinaCloud"
	}
	for _, env := range builtIn() {
		if strings.EqualFold(name, env.name) || strings.EqualFold(name+"Cloud", env.name) || sameURL(name, env.login) {
			return env, true
		}
	}
	return environment{}, false
}

// environment says which Azure the machine is in. Login and audience are empty
// if they have to be discovered. If that is unclear it names none, since credentials
// would otherwise go to a cloud that they are not meant for.
func (s *setup) environment(q platform.Query, adfs bool) (environment, error) {
	endpoint := cmp.Or(s.endpoint, s.file.resourceManager, string(s.config.ResourceManagerEndpoint))
	if endpoint != "" {
		var env environment
		if sameURL(endpoint, s.file.resourceManager) || s.endpoint == "" {
			env = s.file
		}
		env.resourceManager = strings.TrimRight(endpoint, "/")
		return env, nil
	}
	if q.Cloud == hub || adfs {
		return environment{}, fact.Absent("this stamp's Resource Manager endpoint is not known").
			WithRemedy(endpointRemedy)
	}
	var chosen environment
	names := []string{
		q.Evidence.Metadata.Environment, s.file.name, string(s.config.Cloud), q.Evidence.Object.Environment,
		q.Evidence.Getenv("AZURE_AUTHORITY_HOST"),
	}
	for _, name := range names {
		switch env, known := knownAs(name); {
		case name == "":
		case !known:
			return env, fact.Absent("this Azure environment is not one of those built in").WithRemedy(endpointRemedy)
		case chosen.name != "" && chosen != env:
			return env, fact.Absent("both %s and %s are named as the environment", chosen.name, env.name).
				WithRemedy(endpointRemedy)
		default:
			chosen = env
		}
	}
	return cmp.Or(chosen, builtIn()[0]), nil
}

// discover asks Resource Manager for the login and the audience that env lacks.
func discover(ctx context.Context, client fetch.Doer, env environment) (environment, error) {
	if env.login != "" && env.audience != "" {
		return env, nil
	}
	const remedy = "Check the Resource Manager endpoint, or give the login and audience in --azure.environment-file."
	reply, err := fetch.Send(ctx, client,
		fetch.Request{URL: env.resourceManager + "/metadata/endpoints?api-version=2015-01-01"})
	if p := fact.ProblemOf(err); p != nil {
		if !p.Failed() {
			p = fact.Fail(fact.BadReply, "%s", p.Cause).WithRemedy(remedy)
		}
		return env, p
	}
	found, ok := parseDiscovery(reply.Body, env.resourceManager)
	if !ok {
		return env, fact.Fail(fact.BadReply,
			"Resource Manager's list of endpoints has no https login and audience for it").WithRemedy(remedy)
	}
	env.login, env.audience = cmp.Or(env.login, found.login), cmp.Or(env.audience, found.audience)
	return env, nil
}

// parseDiscovery reads one object, or a list with one for each cloud.
func parseDiscovery(body []byte, resourceManager string) (environment, bool) {
	type entry struct {
		ResourceManager string
		Authentication  struct {
			LoginEndpoint string
			Audiences     []string
		}
	}
	var entries []entry
	if json.Unmarshal(body, &entries) != nil {
		entries = make([]entry, 1)
		if json.Unmarshal(body, &entries[0]) != nil {
			return environment{}, false
		}
	}
	for _, e := range entries {
		auth := e.Authentication
		if (len(entries) == 1 || sameURL(e.ResourceManager, resourceManager)) && len(auth.Audiences) > 0 {
			env := environment{login: auth.LoginEndpoint, audience: auth.Audiences[0]}
			return env, env.login != "" && validEndpoint(env.login) && env.audience != ""
		}
	}
	return environment{}, false
}

// authority returns the scheme and host of the login, and whether it is AD FS,
// which some stamps give without its /adfs.
func (env environment) authority() (authority string, adfs bool) {
	login, err := url.Parse(strings.ToLower(env.login))
	if err != nil {
		return "", false
	}
	isADFS := strings.HasSuffix(strings.TrimRight(login.Path, "/"), "/adfs") || strings.HasPrefix(login.Host, "adfs.")
	return "https://" + login.Host, isADFS
}

// validEndpoint accepts an https URL, or nothing.
func validEndpoint(text string) bool {
	u, err := url.Parse(text)
	return text == "" || err == nil && u.Scheme == "https" && u.Hostname() != "" &&
		u.User == nil && !strings.ContainsAny(text, "?#")
}

func sameURL(a, b string) bool {
	return strings.EqualFold(strings.TrimRight(a, "/"), strings.TrimRight(b, "/"))
}
