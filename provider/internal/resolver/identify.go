package resolver

import (
	"cmp"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// identity is what runs the cluster, and where.
type identity struct {
	provider, place fact.Choice
	distribution    platform.Distribution
	// cloud is nil if the machine is on none.
	cloud *platform.Cloud
	// noCloud says why no cloud is to be looked for, if none is.
	noCloud string
	// hostHidden is set in a container whose host is not the user's.
	hostHidden bool
}

func choice(name string, match platform.Match) fact.Choice {
	return fact.Choice{Name: name, Why: match.Why, Source: match.Source}
}

func forcedMatch() platform.Match {
	return platform.Match{Why: "it is forced by the configuration", Source: fact.Override}
}

// identify is a pure function of the evidence and the forced name.
func (d *detection) identify(v view) identity {
	forced := d.settings.Provider
	if forced == fact.Generic {
		return identity{
			provider: choice(forced, forcedMatch()), distribution: d.resolver.plain(forced),
			place: fact.Choice{Why: "generic is forced", Source: fact.Override}, noCloud: "generic is forced",
		}
	}

	var id identity
	if id.cloud = d.resolver.cloudNamed(forced); id.cloud != nil {
		id.place = choice(forced, forcedMatch())
	} else {
		id.cloud, id.place = d.findCloud(v)
		if cloud, place, found := d.savedCloud(v); found && place.Name != id.place.Name {
			id.cloud, id.place = cloud, place
		}
	}
	if _, place, found := d.savedCloud(v); found && place.Name == "" && id.place.Source != fact.Override {
		id.noCloud, id.place = "the state file says that there is none", place
	}
	e := d.evidence(v, id.cloud)
	id.distribution, id.provider = d.findDistribution(e, d.savedProvider(v))
	id.hostHidden = id.distribution.HostHidden.In(e)
	if id.place.Source != fact.Override && (id.noCloud == "" || id.provider.Source == fact.Override) {
		id.noCloud = ""
		d.applyDistribution(&id, e)
	}
	if id.cloud != nil && id.place.Source != fact.Override && !id.hostHidden {
		if match := id.cloud.IsVariant.Find(d.evidenceFor(v, id)); match.Found() {
			id.place = choice(id.cloud.Variant, match)
		}
	}
	if id.provider.Name == "" {
		id.provider = fact.Choice{Name: cmp.Or(id.place.Name, fact.Generic), Why: "there is no sign of a known kind of cluster", Source: id.place.Source}
		id.distribution = d.resolver.plain(id.provider.Name)
	}
	return id
}

// plain is the distribution of a machine that matches none in the list.
func (r *Resolver) plain(name string) platform.Distribution {
	return platform.Distribution{Name: name, Object: r.PlainObject}
}

// applyDistribution lets the distribution rule out any cloud, or imply one.
func (d *detection) applyDistribution(id *identity, e *platform.Evidence) {
	dist, source := id.distribution, id.provider.Source
	implied, forced := d.resolver.cloudNamed(dist.Cloud), source == fact.Override
	switch noCloud := dist.NoCloud.Find(e); {
	case dist.Local:
		id.noCloud = dist.Name + " hides the machine that it runs on"
	case noCloud.Found():
		id.noCloud, source = "this "+dist.Name+" node is outside the cloud that keeps its cluster's record", cmp.Or(noCloud.Source, source)
	case implied == nil, dist.OnCloud != nil && !dist.OnCloud.In(e):
	case forced, id.hostHidden, id.cloud == nil && !implied.RuledOut.In(e), id.cloud != nil && id.cloud.Name == implied.Base:
		if forced && !dist.Managed { // it may be on a variant of the cloud
			source = fact.NoSource
		}
		id.cloud, id.place = implied, fact.Choice{Name: implied.Name, Why: dist.Name + " runs on it", Source: source}
	}
	if id.noCloud != "" {
		id.cloud, id.place = nil, fact.Choice{Why: id.noCloud, Source: source}
	}
}

func (d *detection) findDistribution(e *platform.Evidence, saved fact.Choice) (platform.Distribution, fact.Choice) {
	all := d.resolver.Distributions
	if i := slices.IndexFunc(all, func(dist platform.Distribution) bool { return dist.Name == d.settings.Provider }); i >= 0 {
		return all[i], choice(all[i].Name, forcedMatch())
	}
	for _, dist := range all {
		if match := dist.Marker(e); match.Found() {
			return dist, choice(dist.Name, match)
		}
		if dist.Name == saved.Name {
			return dist, saved
		}
	}
	return platform.Distribution{}, fact.Choice{}
}

// findCloud tries each kind of sign on every cloud before the next kind.
func (d *detection) findCloud(v view) (*platform.Cloud, fact.Choice) {
	e := d.evidence(v, nil)
	signs := []func(c *platform.Cloud) platform.Match{
		func(c *platform.Cloud) platform.Match { return c.Firmware.Find(e) },
		func(c *platform.Cloud) platform.Match {
			return matchIf(c.ProviderID.Matches(e.Node.ProviderID), fact.Node, "the Node's providerID has this cloud's form")
		},
		func(c *platform.Cloud) platform.Match { return c.NodeMarker.Find(e) },
		func(c *platform.Cloud) platform.Match { return c.ConfigMarker.Find(e) },
		func(c *platform.Cloud) platform.Match {
			return matchIf(c.Name == d.state.answeredBy && !d.state.metadata.get(v).IsZero(), fact.Metadata, "its metadata service answered")
		},
	}
	var found *platform.Cloud
	place := fact.Choice{Why: "nothing points to a cloud"}
	for _, sign := range signs {
		for i := range d.resolver.Clouds {
			c := &d.resolver.Clouds[i]
			if found != nil && c.Base != found.Name { // only a brand can replace the first match
				continue
			}
			if match := sign(c); match.Found() && !c.RuledOut.In(e) {
				found, place = c, choice(c.Name, match)
			}
		}
	}
	return found, place
}

func matchIf(found bool, source fact.Source, why string) platform.Match {
	if !found {
		return platform.Match{}
	}
	return platform.Match{Why: why, Source: source}
}

func (r *Resolver) cloudNamed(name string) *platform.Cloud {
	for i, c := range r.Clouds {
		if name != "" && (c.Name == name || c.Variant == name) {
			return &r.Clouds[i]
		}
	}
	return nil
}
