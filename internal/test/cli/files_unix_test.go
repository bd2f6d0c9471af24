//go:build unix

package cli

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const anotherUser = 4242

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
}

func TestRootLeavesTheStateFileToItsOwner(t *testing.T) {
	needRoot(t)
	for _, owned := range []string{"state/state.json", "state"} {
		t.Run(owned, func(t *testing.T) {
			w := world(t, "gcp")
			if w.Write("state/state.json", ""); owned == "state" {
				fake.Must(0, os.Remove(w.Path("state/state.json")))
			}
			fake.Must(0, os.Chown(w.Path(owned), anotherUser, anotherUser))
			command(t, w, "detect", "--state.file="+w.Path("state/state.json"))
			info := fake.Must(os.Stat(w.Path("state/state.json")))
			if owner := info.Sys().(*syscall.Stat_t).Uid; owner != anotherUser || info.Size() == 0 {
				t.Errorf("the file has %d bytes and the owner %d, want the result and %d", info.Size(), owner, anotherUser)
			}
		})
	}
}

func TestAnotherUsersLinkIsNotFollowed(t *testing.T) {
	needRoot(t)
	for _, flag := range []string{"--output.file", "--state.file"} {
		for target, path := range map[string]string{"private/file": "link", "private": "link/file"} {
			t.Run(flag+"="+path, func(t *testing.T) {
				w := world(t, "gcp")
				w.Write("private/file", "")
				fake.Must(0, os.Symlink(target, w.Path("link")))
				fake.Must(0, os.Lchown(w.Path("link"), anotherUser, anotherUser))
				_, _, log := command(t, w, "detect", flag+"="+w.Path(path))
				if got := read(t, w.Path("private/file")); got != "" || !strings.Contains(log, "another user") {
					t.Errorf("the link's target now holds %.40q, and the log:\n%s", got, log)
				}
			})
		}
	}
}

func TestOwnLinkToAMissingFileIsFollowed(t *testing.T) {
	for _, flag := range []string{"--output.file", "--state.file"} {
		w := world(t, "gcp")
		w.Write("persist/other", "")
		fake.Must(0, os.Symlink("persist/../persist/file", w.Path("link")))
		command(t, w, "detect", flag+"="+w.Path("link"))
		if got := read(t, w.Path("persist/file")); !strings.Contains(got, "europe-west4-a") {
			t.Errorf("with %s the link's target holds %q", flag, got)
		}
	}
}
