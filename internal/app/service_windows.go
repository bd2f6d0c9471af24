package app

import (
	"context"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/windows/svc"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// RunAsService runs the program if the service manager started it. It finds
// that out by trying: svc.IsWindowsService is wrong in containers and under Wine.
func RunAsService(host provider.Host) (code int, ran bool) {
	s := &service{host: host}
	_ = svc.Run(Name, s) // fails in a console
	return s.code, s.ran
}

type service struct {
	host provider.Host
	ran  bool
	code int
}

// Execute reports that the service is running before anything else, since the manager waits only 30 seconds.
func (s *service) Execute(
	_ []string, requests <-chan svc.ChangeRequest, status chan<- svc.Status,
) (ownCode bool, code uint32) {
	s.ran = true
	status <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown | svc.AcceptParamChange}

	reloads := make(chan os.Signal, 1)
	p := Process{Host: s.host, Stdout: io.Discard, Stderr: io.Discard, Hangups: reloads}
	if log, err := openEventLog(); err == nil {
		p.Stderr, p.logHandler = log.errorWriter(), log.handler
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	exited := make(chan int)
	go func() { exited <- Run(ctx, os.Args[1:], p) }()

	for {
		select {
		case s.code = <-exited:
			return s.code != exitOK, uint32(s.code)
		case request := <-requests:
			switch request.Cmd {
			case svc.Interrogate:
				status <- request.CurrentStatus
			case svc.Stop, svc.Shutdown:
				status <- svc.Status{State: svc.StopPending, WaitHint: 10_000}
				stop()
			case svc.ParamChange:
				select {
				case reloads <- syscall.SIGHUP:
				default: // one is already waiting
				}
			}
		}
	}
}
