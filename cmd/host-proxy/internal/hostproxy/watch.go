package hostproxy

import (
	"context"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

const (
	// steadyTime is how long a unit must stay up. One that fails at its start often does so a moment later.
	steadyTime = 5 * time.Second
	pollTime   = 200 * time.Millisecond
)

// poll calls done with the units until that returns true, or the time is over.
func poll(ctx context.Context, h host.Host, limit time.Duration, names []string, done func([]host.Unit) bool) error {
	for deadline := time.Now().Add(limit); ; {
		units, err := h.Units(ctx, names...)
		if err != nil || done(units) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pollTime):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// unsteady returns the names of those units that do not stay up for a time. It changes nothing.
func unsteady(ctx context.Context, h host.Host, units []host.Unit, limit time.Duration) ([]string, error) {
	var names, found []string
	for _, u := range units {
		names = append(names, u.Name)
	}
	err := poll(ctx, h, limit, names, func(now []host.Unit) bool {
		for _, u := range now {
			unchanged := slices.ContainsFunc(units, func(first host.Unit) bool {
				return first.Name == u.Name && sameStart(first, u)
			})
			if (!u.Up() || !unchanged) && !slices.Contains(found, u.Name) {
				found = append(found, u.Name)
			}
		}
		return len(found) == len(names)
	})
	return found, err
}

// watched is one unit during a watch.
type watched struct {
	host.Unit
	isService bool
	// upSince is when this start of the unit was first seen up.
	upSince time.Time
	// started is set once the watch has started the unit, and seenUp once it has been up.
	// For a dependent, both begin anew whenever a service does.
	started, seenUp bool
}

func (w *watched) steady() bool {
	return w.Up() && time.Since(w.upSince) >= steadyTime
}

// endedByItself reports whether a dependent has ended without an error while the services were running.
func (w *watched) endedByItself() bool {
	return !w.isService && w.seenUp && w.Down() && w.Result == "success"
}

// watch follows services and their dependents side by side, until each has stayed up or is down for good.
// One that is down is started once, since systemd does not start a unit again that it has stopped with another.
func (m *mover) watch(ctx context.Context, services, dependents []string) (map[string]*watched, error) {
	all := map[string]*watched{}
	err := poll(ctx, m.host, m.timeout+steadyTime, slices.Concat(services, dependents), func(units []host.Unit) bool {
		servicesChanged := false
		for _, u := range units {
			if all[u.Name] == nil {
				all[u.Name] = &watched{isService: slices.Contains(services, u.Name)}
			}
			w := all[u.Name]
			if u.Up() != w.Up() || !sameStart(u, w.Unit) || u.HasJob && u.ActiveState != "reloading" {
				w.upSince, servicesChanged = time.Now(), servicesChanged || w.isService
			}
			w.Unit = u
		}
		done := true
		for _, u := range units {
			w := all[u.Name]
			if servicesChanged && !w.isService {
				w.started, w.seenUp = false, false
			}
			w.seenUp = w.seenUp || u.Up()
			if u.Down() && !w.started && !w.endedByItself() {
				w.started, done = true, false
				m.start(ctx, u)
			}
			done = done && (u.Down() || w.steady())
		}
		return done
	})
	return all, err
}
