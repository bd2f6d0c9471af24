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
	maxConnections = 80
	// maxProtected leaves room for a probe while scrapes wait for the first detection.
	maxProtected = 64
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
	mu                 sync.Mutex
	open               map[net.Conn]*connection
	closing, protected int
}

type connection struct {
	owner *connections
	// safeUntil is when its grace ends.
	safeUntil time.Time
	// protected is set while its request waits for the first detection.
	protected bool
	closing   bool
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
	if full := len(c.open)-c.closing >= maxConnections; full {
		if c.closing >= maxClosing || !c.closeOldest() {
			return false
		}
	}
	admitted.safeUntil, c.open[conn] = time.Now().Add(idleGrace), admitted
	return true
}

func (c *connections) closeOldest() bool {
	var oldest net.Conn
	limit := time.Now()
	for conn, state := range c.open {
		if !state.closing && !state.protected && !state.safeUntil.After(limit) {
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
		delete(c.open, conn)
		if state.closing {
			c.closing--
		}
	}
}

// protect keeps a request's connection from being closed for a new one, until
// release is called. It fails if too many are protected already.
func protect(r *http.Request) (release func(), ok bool) {
	state, limited := r.Context().Value(connectionKey{}).(*connection)
	if !limited {
		return func() {}, true
	}
	c := state.owner
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.protected == maxProtected {
		return nil, false
	}
	c.protected++
	state.protected = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.protected--
		state.protected, state.safeUntil = false, time.Now().Add(activeGrace)
	}, true
}
