package resolver

import (
	"cmp"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/custom"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// identity is what runs the cluster, and where.
type identity struct {
	provider, cloudChoice fact.Choice
	distribution          platform.Distribution
	// cloud is nil if the machine is on none.
	cloud *platform.Cloud
	// noCloud says why no cloud is to be looked for, if none is.
	noCloud string
	// hostHidden is set if the machine says nothing of use: in a container whose host is not the user's,
	// or for an added provider.
	hostHidden bool
	// evidence has the names of the cloud and the provider, and the traits that failing sources last gave.
	evidence *platform.Evidence
}

func choice(name string, match platform.Match) fact.Choice {
	return fact.Choice{Name: name, Why: match.Why, Source: match.Source}
}

func forcedChoice(name string) fact.Choice {
	return fact.Choice{Name: name, Why: "it is forced by the configuration", Source: fact.Override}
}

func keptChoice(name string, source fact.Source) fact.Choice {
	return fact.Choice{
		Name: name, Why: "the source " + source.Shown().String() + " showed it when it last answered", Source: source,
	}
}

// plainNode is the kind of a Node that has been read and is of no special kind. It keeps a weak sign from
// counting during an outage.
const plainNode = "plain"

// identify finds the provider and the cloud. kept has the entries of the sources that have not answered.
func (r rules) identify(a answers, kept fact.Memory) identity {
	e, forced := a.Evidence, r.forced
	e.LastNode = kept[fact.Node]
	e.NodeSeen = e.Node.Name != "" || kept[fact.Node].NodeKind == plainNode
	if e.NodeKind = cmp.Or(r.NodeKind(&e), kept[fact.Node].NodeKind); e.Node.Name != "" {
		e.NodeKind = cmp.Or(e.NodeKind, plainNode)
	}
	e.Task.Traits = cmp.Or(e.Task.Traits, kept[fact.Task].Traits)
	e.Metadata.Traits = cmp.Or(e.Metadata.Traits, kept[fact.Metadata].Traits)
	e.Object.Traits = cmp.Or(e.Object.Traits, kept[fact.ClusterObject].Traits)
	id := identity{evidence: &e}

	added := a.added
	if added.Provider == "" {
		added = kept[fact.Custom]
	}
	if added.Provider != "" || r.forcesAdded {
		id.provider = fact.Choice{Name: cmp.Or(added.Provider, forced), Why: custom.Why, Source: fact.Custom}
		id.cloudChoice = fact.Choice{Name: added.Cloud, Why: custom.Why, Source: fact.Custom}
		id.hostHidden = true
		return id
	}
	if forced == fact.Generic {
		id.provider, id.distribution, id.noCloud = forcedChoice(forced), r.plain(forced), "generic is forced"
		id.cloudChoice = fact.Choice{Why: id.noCloud, Source: fact.Override}
		return id
	}

	if cloud := r.cloudNamed(forced); cloud != nil {
		id.setCloud(cloud, forcedChoice(forced))
	} else {
		id.setCloud(r.findCloud(&e, a.answeredBy, kept))
	}
	id.distribution, id.provider = r.findDistribution(&e, kept)
	id.hostHidden = id.distribution.HostHidden.In(&e)
	if id.cloudChoice.Source != fact.Override {
		r.applyDistribution(&id)
	}
	e.Provider = id.provider.Name
	if id.cloud != nil && id.cloudChoice.Source != fact.Override && !id.hostHidden {
		if match := id.cloud.IsVariant.Find(&e); match.Found() {
			id.cloudChoice = choice(id.cloud.Variant, match)
		}
	}
	if id.provider.Name == "" {
		e.Provider = cmp.Or(id.cloudChoice.Name, fact.Generic)
		id.provider = fact.Choice{
			Name:     e.Provider,
			Why:      "there is no sign of a known kind of cluster",
			Source:   id.cloudChoice.Source,
			Fallback: true,
		}
		id.distribution = r.plain(e.Provider)
	}
	return id
}

func (id *identity) setCloud(cloud *platform.Cloud, choice fact.Choice) {
	id.cloud, id.cloudChoice, id.evidence.Cloud = cloud, choice, ""
	if cloud != nil {
		id.evidence.Cloud = cloud.Name
	}
}

// plain is the distribution of a machine that matches none in the table.
func (r rules) plain(name string) platform.Distribution {
	return platform.Distribution{Name: name, Object: r.PlainObject}
}

// applyDistribution lets the distribution rule out any cloud, or imply one.
func (r rules) applyDistribution(id *identity) {
	dist, e, source := id.distribution, id.evidence, id.provider.Source
	if dist.Local {
		id.noCloud = dist.Name + " hides the machine that it runs on"
	} else if match := dist.NoCloud.Find(e); match.Found() {
		id.noCloud = "this " + dist.Name + " node is outside the cloud that keeps its cluster's record"
		source = cmp.Or(match.Source, source)
	}
	if id.noCloud != "" {
		id.setCloud(nil, fact.Choice{Why: id.noCloud, Source: source})
		return
	}

	implied := r.cloudNamed(dist.Cloud)
	if implied == nil || dist.OnCloud != nil && !dist.OnCloud.In(e) {
		return
	}
	forced := source == fact.Override
	nothingElse := id.cloud == nil && !implied.RuledOut.In(e)
	isBrand := id.cloud != nil && id.cloud.Name == implied.Base
	if isBrand && implied.RuledOut.In(e) { // the service also runs on another cloud with that base
		return
	}
	if forced || id.hostHidden || nothingElse || isBrand {
		if forced && !dist.Managed { // it may be on a variant of the cloud
			source = fact.NoSource
		}
		id.setCloud(implied, fact.Choice{Name: implied.Name, Why: dist.Name + " runs on it", Source: source})
	}
}

// findDistribution returns the first in the table that the evidence shows, or that a pending source showed.
func (r rules) findDistribution(e *platform.Evidence, kept fact.Memory) (platform.Distribution, fact.Choice) {
	i := slices.IndexFunc(r.Distributions, func(dist platform.Distribution) bool { return dist.Name == r.forced })
	if i >= 0 {
		return r.Distributions[i], forcedChoice(r.forced)
	}
	shownBy := map[string]fact.Source{}
	for source := range fact.NumSources {
		shownBy[kept[source].Provider] = source
	}
	for _, dist := range r.Distributions {
		if match := dist.Marker(e); match.Found() && !r.isOverruled(dist, match, e) {
			return dist, choice(dist.Name, match)
		}
		if r.believesPoolLabel(dist, e) {
			return dist, choice(dist.Name, platform.Label(dist.PoolLabels[0])(e))
		}
		if source, shown := shownBy[dist.Name]; shown {
			return dist, keptChoice(dist.Name, source)
		}
	}
	return platform.Distribution{}, fact.Choice{}
}

// believesPoolLabel reports whether a pool label that people copy to other clusters is enough to name its service.
func (r rules) believesPoolLabel(dist platform.Distribution, e *platform.Evidence) bool {
	if !dist.PoolLabelIsWeakSign || !e.Node.HasLabel(dist.PoolLabels[0]) {
		return false
	}
	cloud, id := r.cloudNamed(dist.Cloud), e.Node.ProviderID
	onItsCloud := (cloud.Firmware.In(e) || cloud.ProviderID.Matches(id)) && !cloud.RuledOut.In(e)
	if !onItsCloud && (e.Firmware != platform.Firmware{} || id != "") {
		return false
	}
	namesAnotherCloud := func(c platform.Cloud) bool { return c.Name != cloud.Name && c.ProviderID.Matches(id) }
	if !cloud.ProviderID.Matches(id) && slices.ContainsFunc(r.Clouds, namesAnotherCloud) {
		return false
	}
	// Unlike labels, these two are not the owner's to set.
	unlabelled := &platform.Evidence{
		Node: platform.Node{ProviderID: id, KubeletVersion: e.Node.KubeletVersion}, Getenv: func(string) string { return "" },
	}
	return !slices.ContainsFunc(r.Distributions, func(other platform.Distribution) bool {
		return other.Name != dist.Name &&
			(other.Marker.In(unlabelled) || other.OwnKubelet.In(e) || other.Managed && other.Marker.In(e))
	})
}

// isOverruled reports whether a container platform is shown only by a variable, which anyone can set, while
// stronger signs show a pod, a node or another cloud.
func (r rules) isOverruled(dist platform.Distribution, match platform.Match, e *platform.Evidence) bool {
	if match.Source != fact.Environment || dist.AskTask != nil && (!e.Task.IsZero() || e.Task.LaunchType != "") {
		return false
	}
	inCluster := e.Token != platform.Token{} || r.hasKubeconfig
	return inCluster || slices.ContainsFunc(r.Clouds, func(c platform.Cloud) bool {
		return c.Name != dist.Cloud && c.Firmware.In(e)
	})
}

// findCloud tries each kind of sign on every cloud before the next kind.
func (r rules) findCloud(e *platform.Evidence, answeredBy string, kept fact.Memory) (*platform.Cloud, fact.Choice) {
	signs := []func(c *platform.Cloud) platform.Match{
		func(c *platform.Cloud) platform.Match { return c.Firmware.Find(e) },
		func(c *platform.Cloud) platform.Match {
			return matchIf(c.ProviderID.Matches(e.Node.ProviderID), fact.Node,
				"the Node's providerID has this cloud's form")
		},
		func(c *platform.Cloud) platform.Match { return c.NodeMarker.Find(e) },
		func(c *platform.Cloud) platform.Match { return c.ConfigMarker.Find(e) },
		func(c *platform.Cloud) platform.Match {
			return matchIf(c.Name == answeredBy, fact.Metadata, "its metadata service answered")
		},
	}
	var found *platform.Cloud
	chosen := fact.Choice{Why: "nothing points to a cloud"}
	for _, sign := range signs {
		for i := range r.Clouds {
			c := &r.Clouds[i]
			if found != nil && c.Base != found.Name { // only a brand can replace the first match
				continue
			}
			if match := sign(c); match.Found() && !c.RuledOut.In(e) {
				found, chosen = c, choice(c.Name, match)
			}
		}
	}

	// The Node's entry has a cloud only if the Node overruled the other signs, or there were none.
	if c := r.cloudNamed(kept[fact.Node].Cloud); c != nil && c != found {
		return c, keptChoice(c.Name, fact.Node)
	}
	for _, source := range []fact.Source{fact.Metadata, fact.Task, fact.Token} {
		if c := r.cloudNamed(kept[source].Cloud); c != nil && found == nil && !c.RuledOut.In(e) {
			return c, keptChoice(c.Name, source)
		}
	}
	return found, chosen
}

func matchIf(found bool, source fact.Source, why string) platform.Match {
	if !found {
		return platform.Match{}
	}
	return platform.Match{Why: why, Source: source}
}

func (r rules) cloudNamed(name string) *platform.Cloud {
	for i := range r.Clouds {
		if c := &r.Clouds[i]; name != "" && (c.Name == name || c.Variant == name) {
			return c
		}
	}
	return nil
}
