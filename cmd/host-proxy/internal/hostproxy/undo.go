package hostproxy

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// wantEarlierState makes the plan that of an undo: of a set that is unfinished, or else of the last one.
func (p *plan) wantEarlierState() error {
	var saved state
	switch last := len(p.steps) - 1; {
	case p.undoesUnfinishedSet():
		saved = p.record.Before.state
	case last >= 0:
		saved, p.steps, p.record.IsUndo = p.steps[last].state, p.steps[:last], true
	default:
		return errors.New("there is nothing to undo: no set has changed this machine, or each has been undone")
	}

	for _, f := range slices.Backward(saved.Files) {
		f, err := withLaterEdits(p.host, f)
		if err != nil {
			return err
		}
		// The exporter's directory is gone if its package has been removed.
		if f.Path != exporterProxyFile || p.host.Exists(path.Dir(f.Path)) {
			p.want.Files = append(p.want.Files, f)
		}
	}
	for _, s := range p.first.services {
		now, _ := p.record.Before.service(s.Name)
		want, known := saved.service(s.Name)
		if want.Next == nil {
			want = withUnknownPast(p.host, s.state(), want.Status)
		}
		switch {
		case now.Status == stopped:
			want.Status = stopped
		case known && want.Status != up:
			want.Status = down
		default:
			want.Status = up
		}
		// Its own files decide, and may have been given another NO_PROXY since.
		want.Main, want.Next = nil, want.Next.withoutLists()
		p.want.Services = append(p.want.Services, want)
	}
	return p.complete()
}

func (p *plan) undoesUnfinishedSet() bool {
	return p.journal.Unfinished != nil && !p.journal.Unfinished.IsUndo
}

// withLaterEdits returns a saved file. If it is a service's own, only its proxy goes back, so that other edits
// since then stay.
func withLaterEdits(h host.Host, saved file) (file, error) {
	if saved.Format == "" {
		return saved, nil
	}
	now, err := h.Read(h.Resolve(saved.Path))
	switch {
	case err != nil || !now.Exists:
	case saved.Format == scriptFormat:
		now.Content = withProxyLinesOf(now.Content, saved.Content)
	default:
		if now.Content, err = withProxiesOf(now.Content, saved.Content); err != nil {
			err = fmt.Errorf("%s %w", saved.Path, err)
		}
	}
	return file{now, saved.Format}, err
}
