package app

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// maxConnections is above maxInFlight, so a probe finds room while scrapes wait.
	maxConnections = 80
	// maxClosing limits the connections that have been closed but still hold memory.
	maxClosing = 16

	// How long a connection is safe from being closed for a new one: while it has
	// no request, and while one is being answered.
	idleGrace   = 20 * time.Millisecond
	activeGrace = 250 * time.Millisecond
)

// connections limits a server's open connections. At the limit, a new one takes
// the place of the one that has been idle or stalled for longest. A plain limit
// would let idle clients lock Prometheus out.
type connections struct {
	mu      sync.Mutex
	open    map[net.Conn]*connection
	closing int
}

type connection struct {
	owner *connections
	// safeUntil is when its grace ends.
	safeUntil time.Time
	// waiting counts its requests that wait for the first detection.
	waiting int
	closing bool
}

type connectionKey struct{}

func limitConnections(server *http.Server) {
	c := &connections{open: map[net.Conn]*connection{}}
	server.ConnContext, server.ConnState = c.admit, c.stateChanged
}

// admit runs in the server's accept loop, which it holds up until there is room.
func (c *connections) admit(ctx context.Context, conn net.Conn) context.Context {
	admitted := &connection{owner: c}
	for !c.tryAdd(conn, admitted) {
		time.Sleep(time.Millisecond)
	}
	return context.WithValue(ctx, connectionKey{}, admitted)
}

func (c *connections) tryAdd(conn net.Conn, admitted *connection) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.open)-c.closing >= maxConnections && (c.closing >= maxClosing || !c.closeOldest()) {
		return false
	}
	admitted.safeUntil, c.open[conn] = time.Now().Add(idleGrace), admitted
	return true
}

func (c *connections) closeOldest() bool {
	var oldest net.Conn
	limit := time.Now()
	for conn, state := range c.open {
		if !state.closing && state.waiting == 0 && !state.safeUntil.After(limit) {
			oldest, limit = conn, state.safeUntil
		}
	}
	if oldest == nil {
		return false
	}
	c.open[oldest].closing = true
	c.closing++
	if secure, ok := oldest.(*tls.Conn); ok { // its own Close can block
		oldest = secure.NetConn()
	}
	oldest.Close()
	return true
}

func (c *connections) stateChanged(conn net.Conn, now http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state := c.open[conn]; {
	case state == nil:
	case now == http.StateActive:
		state.safeUntil = time.Now().Add(activeGrace)
	case now == http.StateIdle:
		state.safeUntil = time.Now().Add(idleGrace)
	case now == http.StateClosed, now == http.StateHijacked:
		if delete(c.open, conn); state.closing {
			c.closing--
		}
	}
}

// protect keeps a request's connection from being closed for a new one, until release is called.
func protect(r *http.Request) (release func()) {
	state, ok := r.Context().Value(connectionKey{}).(*connection)
	if !ok {
		return func() {}
	}
	add := func(n int) {
		state.owner.mu.Lock()
		defer state.owner.mu.Unlock()
		state.waiting, state.safeUntil = state.waiting+n, time.Now().Add(activeGrace)
	}
	add(1)
	return func() { add(-1) }
}
