package resolver

import (
	"cmp"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/distro"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// identity answers the two questions: what runs the cluster, and where.
type identity struct {
	provider, place fact.Choice
	distro          distro.Distro
	// cloud is nil if the machine is on none.
	cloud *cloud.Cloud
	// hidden says why no cloud is to be looked for, if none is.
	hidden string
}

// view returns k's evidence without what another cloud than c has said.
func (k knowledge) view(c *cloud.Cloud) *evidence.Evidence {
	e := k.Evidence
	if c != nil {
		e.Cloud = c.Name
	}
	if e.Cloud != k.host {
		e.Metadata, e.API = evidence.Answer{}, evidence.Answer{}
	}
	return &e
}

const forcedWhy = "it is forced by the configuration"

// identify is a pure function of the evidence and the forced name.
func (d *detection) identify(k knowledge) identity {
	forced := d.settings.Provider
	if forced == fact.Generic {
		return identity{
			provider: fact.Choice{Name: forced, Why: forcedWhy}, distro: distro.Plain(forced),
			place: fact.Choice{Why: "generic is forced"}, hidden: "generic is forced",
		}
	}

	var id identity
	if id.cloud = d.cloudNamed(forced); id.cloud != nil {
		id.place = fact.Choice{Name: forced, Why: forcedWhy}
	} else {
		id.cloud, id.place.Why = d.findCloud(k)
	}
	e := k.view(id.cloud)
	id.distro, id.provider.Why = d.findDistro(e)
	if id.place.Name == "" {
		d.settleCloud(&id, e)
	}
	if id.cloud != nil && id.place.Name == "" {
		id.place.Name = id.cloud.Name
		if id.cloud.IsVariant != nil {
			if why := id.cloud.IsVariant(k.view(id.cloud), id.distro.Name); why != "" {
				id.place = fact.Choice{Name: id.cloud.Variant, Why: why}
			}
		}
	}
	if id.distro.Name == "" {
		id.distro, id.provider.Why = distro.Plain(cmp.Or(id.place.Name, fact.Generic)), "there is no sign of a known kind of cluster"
	}
	id.provider.Name = id.distro.Name
	return id
}

// settleCloud lets the provider hide the cloud, or imply one.
func (d *detection) settleCloud(id *identity, e *evidence.Evidence) {
	forced := id.distro.Name != "" && id.distro.Name == d.settings.Provider
	implied := d.cloudNamed(id.distro.Cloud)
	switch {
	case id.distro.Local:
		id.hidden = id.distro.Name + " hides the machine that it runs on"
	case id.distro.Offsite.Find(e) != "":
		id.hidden = "this " + id.distro.Name + " node is outside the cloud that keeps its cluster's record"
	case implied != nil && (forced || id.cloud == nil && implied.RuledOut.Find(e) == ""):
		id.cloud, id.place.Why = implied, id.distro.Name+" runs on it"
		if forced && id.distro.Managed { // and so on no variant of it
			id.place.Name = implied.Name
		}
	}
	if id.hidden != "" {
		id.cloud, id.place.Why = nil, id.hidden
	}
}

func (d *detection) findDistro(e *evidence.Evidence) (distro.Distro, string) {
	if i := slices.IndexFunc(d.distros, func(row distro.Distro) bool { return row.Name == d.settings.Provider }); i >= 0 {
		return d.distros[i], forcedWhy
	}
	for _, row := range d.distros {
		if why := row.Marker(e); why != "" {
			return row, why
		}
	}
	return distro.Distro{}, ""
}

// findCloud tries each kind of sign on every cloud before the next kind.
func (d *detection) findCloud(k knowledge) (*cloud.Cloud, string) {
	e := &k.Evidence
	signs := []func(c *cloud.Cloud) string{
		func(c *cloud.Cloud) string { return c.Firmware.Find(e) },
		func(c *cloud.Cloud) string {
			if c.ProviderID != nil && c.ProviderID.MatchString(e.Node.ProviderID) {
				return "the Node's providerID has this cloud's form"
			}
			return ""
		},
		func(c *cloud.Cloud) string { return c.File.Find(e) },
		func(c *cloud.Cloud) string {
			if c.Name == k.host && e.Metadata != (evidence.Answer{}) {
				return "its metadata service answered"
			}
			return ""
		},
	}
	for _, sign := range signs {
		for i := range d.Clouds {
			if c := &d.Clouds[i]; sign(c) != "" && c.RuledOut.Find(e) == "" {
				return c, sign(c)
			}
		}
	}
	return nil, "nothing points to a cloud"
}

func (r *Resolver) cloudNamed(name string) *cloud.Cloud {
	for i, c := range r.Clouds {
		if name != "" && (c.Name == name || c.Variant == name) {
			return &r.Clouds[i]
		}
	}
	return nil
}
