package fact

import "log/slog"

// FailureLog logs when one thing starts to fail, fails in another way, or succeeds again.
type FailureLog struct {
	// NotYetTried has a first success logged too.
	NotYetTried bool

	reason Reason
	// remedy tells apart the failures that share a reason.
	remedy string
}

// Update logs an outcome that differs from the last, as "<subject> is failing" or "<subject> succeeds".
// p is nil for a success. Its detail always goes to the debug log.
func (l *FailureLog) Update(logger *slog.Logger, subject string, p *Problem) {
	before := *l
	if *l = (FailureLog{}); p.Failed() {
		l.reason = p.Reason
		if p.Reason == Proxy || p.Reason == TLS || p.Stack != "" {
			l.remedy = p.Remedy
		}
	}
	switch {
	case *l == before:
	case !p.Failed():
		logger.Info(subject + " succeeds")
	case p.Stack != "":
		logger.Warn(subject+" is failing", "reason", p.Reason, "cause", p.Cause, "remedy", p.Remedy, "stack", p.Stack)
	default:
		logger.Warn(subject+" is failing", "reason", p.Reason, "cause", p.Cause, "remedy", p.Remedy)
	}
	if p != nil && p.Detail != "" {
		logger.Debug("The cause in detail", "err", p.Detail)
	}
}
