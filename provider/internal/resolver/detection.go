package resolver

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// detection is one round of asking the sources. It gathers answers, and leaves every decision to resolve.
type detection struct {
	*Resolver
	config config.State
	past   history
	// saved is the state file's content, while that has not become a part of the history.
	saved state

	answers
	// session is with the cloud's metadata service, if that was asked.
	session *fetch.Session
	// addedNotices are those of a built-in result that an added provider wraps.
	addedNotices *fact.NoticeSource

	calls    *fetch.Calls
	attempts []fact.Attempt
	warnings []string
}

// newDetection reads the firmware, the service account token and the state file, and names the node.
func newDetection(r *Resolver, past history, current config.State) *detection {
	d := &detection{Resolver: r, config: current, past: past, calls: &fetch.Calls{}}
	d.at, d.apiValidity = time.Now(), apiValidity()
	d.Evidence = platform.Evidence{
		Getenv: r.Getenv, AllowedTags: r.allowedTags, CloudFiles: current.CloudFiles,
		Firmware: cmp.Or(platform.ReadFirmware(os.DirFS(r.Sysfs)), r.smbios, past.firmware),
	}
	for _, source := range []fact.Source{fact.Node, fact.Task, fact.Metadata, fact.ClusterObject, fact.CloudAPI} {
		d.pending[source] = true
	}

	var err error
	d.Token, err = platform.ReadToken(os.DirFS(r.ServiceAccount))
	if d.pending[fact.Token] = fact.ProblemOf(err).Failed(); err == nil || d.pending[fact.Token] {
		_ = d.addAttempt(fact.Token, "service account token", d.at, err)
	}
	// Some container platforms have the variables of a pod.
	inContainer := d.rules().identify(d.answers, nil).distribution.Container
	d.InPod = r.Getenv("KUBERNETES_SERVICE_HOST") != "" && !inContainer
	d.InCluster = r.kube != nil && !inContainer
	d.Evidence.NodeName = fact.NodeName(cmp.Or(r.NodeName, d.Token.NodeName), d.InPod, r.Hostname)

	d.readStateFile()
	if d.Evidence.NodeName == "" && d.pending[fact.Token] { // the name came from the token
		d.Evidence.NodeName = cmp.Or(past.Machine.Node, d.saved.Machine.Node)
	}
	if d.InCluster { // as the Node's name is
		d.Evidence.NodeName = strings.ToLower(d.Evidence.NodeName)
	}
	return d
}

func (d *detection) rules() rules {
	_, forcesAdded := d.registry.Lookup(d.config.Provider)
	return rules{d.Tables, d.config.Provider, forcesAdded, d.config.Overrides, d.Kubeconfig != ""}
}

// askBuiltIn asks the remote sources in order. A reply can be evidence, so what
// the answers so far give decides what may be asked next.
func (d *detection) askBuiltIn(ctx context.Context) {
	for _, ask := range []func(context.Context, decision){d.readNode, d.askTask, d.askMetadata, d.readObject, d.askAPI} {
		soFar, _ := d.decide()
		ask(ctx, soFar)
	}
}

// addAttempt notes how a try at a source ended, and returns its problem, if any.
func (d *detection) addAttempt(source fact.Source, target string, began time.Time, err error) *fact.Problem {
	attempt := fact.NewAttempt(source, target, began, err)
	if p := &attempt.Problem; p.Failed() {
		p.Remedy = cmp.Or(p.Remedy, usualRemedy(source, p.Reason, d.InPod))
	}
	d.attempts = append(d.attempts, attempt)
	return fact.ProblemOf(err)
}

func (d *detection) skip(source fact.Source, target, why, remedy string) {
	problem := fact.Problem{Cause: why, Remedy: remedy}
	d.attempts = append(d.attempts,
		fact.Attempt{Source: source, Target: target, Outcome: fact.Skipped, At: time.Now(), Problem: problem})
}

// attemptAt returns the first attempt at a source, or nil.
func (d *detection) attemptAt(source fact.Source) *fact.Attempt {
	for i, a := range d.attempts {
		if a.Source == source && a.Outcome != fact.NotThisCloud {
			return &d.attempts[i]
		}
	}
	return nil
}

// failIfSeenBefore turns a server's "not found" into a failure if the source has
// answered before, so that its values are kept. A Node may be re-registering.
func failIfSeenBefore(before fact.Entry, err error) error {
	p := fact.ProblemOf(err)
	if p == nil || p.Failed() || p.Status == 0 || before.IsEmpty() {
		return err
	}
	gone := *p
	gone.Reason = fact.BadReply
	return &gone
}

// snapshot returns a decision with how it came about. It takes a copy of the detection, and changes nothing else.
func (d detection) snapshot(decided decision) *fact.Snapshot {
	d.attempts = slices.Clone(d.attempts)
	for source, p := range decided.invalid {
		switch source := fact.Source(source).Shown(); {
		case p == nil:
		case d.attemptAt(source) == nil:
			_ = d.addAttempt(source, "", d.at, p)
		case d.attemptAt(source).Outcome != fact.Failed:
			attempt := d.attemptAt(source)
			attempt.Outcome, attempt.Problem = fact.Failed, *p.WithRemedy(usualRemedy(source, p.Reason, d.InPod))
		}
	}
	dist := decided.distribution
	_, idIsTheTasks := decided.memory[fact.Task].Claim(fact.InstanceID, fact.Stated)
	s := &fact.Snapshot{
		Provider: decided.provider, Cloud: decided.cloudChoice, Node: d.Evidence.NodeName,
		Fields: decided.fields, Tags: d.allowedTags, Memory: decided.memory,
		Notices:    cmp.Or(d.addedNotices, d.noticeSource(decided.identity)),
		Managed:    dist.Managed,
		Kubernetes: !dist.Container && (dist.Marker != nil || d.InCluster),
		HostHidden: decided.hostHidden || idIsTheTasks,
		Evidence:   slices.Concat(d.Firmware.Items(), d.Token.Items(), d.Node.Items()),
		Attempts:   d.attempts, Calls: d.calls.All(), Warnings: slices.Concat(d.config.Warnings, d.warnings),
		At: time.Now(), Took: time.Since(d.at),
	}
	if tags, source := decided.memory.Tags(); tags != nil {
		s.Tags, s.TagSource = tags, source
	}
	s.ProviderUnknown = d.pending[fact.Node] && s.Failed(fact.Node) && s.Provider.Fallback
	s.Incomplete = d.OneShot && isIncomplete(s, decided.identity)
	for f := range fact.NumFields {
		if field := &s.Fields[f]; field.Value == "" {
			field.Remedy, field.Unavailable = remedyForEmpty(f, decided.identity, d.attempts)
		}
	}
	if d.past.config == nil && d.saved.Version == 0 {
		s.WithPast = func(past fact.Memory) *fact.Snapshot { return d.snapshot(resolve(d.rules(), d.answers, past)) }
	}
	return s
}
