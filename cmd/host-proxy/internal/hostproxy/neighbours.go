package hostproxy

import (
	"context"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// dependentsOf returns the running units that systemd stops with one of the services, directly or through others.
func dependentsOf(ctx context.Context, h host.Host, services []service) ([]host.Unit, error) {
	seen := []string{exporterUnit}
	var next []string
	for _, s := range services {
		seen, next = append(seen, s.Name), append(next, s.Dependents...)
	}
	var running []host.Unit
	for {
		next = slices.DeleteFunc(next, func(name string) bool { return slices.Contains(seen, name) })
		units, err := h.Units(ctx, next...)
		if err != nil || units == nil {
			return running, err
		}
		seen, next = append(seen, next...), nil
		for _, u := range units {
			next = append(next, u.Dependents...)
			if u.Up() {
				running = append(running, u)
			}
		}
	}
}

// otherDaemons returns the other running services that are meant to go on running. One may end when a service is
// restarted, although its unit does not say that it depends on it.
func otherDaemons(ctx context.Context, h host.Host, before state) ([]host.Unit, error) {
	units, err := h.Units(ctx, "*.service")
	return slices.DeleteFunc(units, func(u host.Unit) bool {
		_, isService := before.service(u.Name)
		counted := isService || slices.Contains(before.Dependents, u.Name) || u.Name == exporterUnit
		onDemand := u.Type == "oneshot" || u.Type == "dbus" || u.TriggeredBy != nil || u.UnitFileState == "transient"
		return counted || onDemand || u.SubState != "running"
	}), err
}

// wasTakenDown guesses whether a restart has ended one of otherDaemons. A job that has run to its end is
// left alone, so that it does not run twice.
func wasTakenDown(u host.Unit, services []serviceState) bool {
	usesService := slices.ContainsFunc(services, func(s serviceState) bool { return slices.Contains(u.After, s.Name) })
	return u.Down() && (u.ActiveState == "failed" || u.UnitFileState == "enabled" && usesService)
}
