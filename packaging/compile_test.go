package main

import (
	"fmt"
	"testing"
)

func TestParsePlatforms(t *testing.T) {
	got, err := parsePlatforms("linux/amd64, linux/armv7 linux/arm/v7 linux/arm  windows/amd64")
	if want := "[linux-amd64 linux-armv7 windows-amd64]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v and %v, want %s", got, err, want)
	}
	for _, bad := range []string{"", "linux", "/amd64", "linux/arm/v6"} {
		if _, err := parsePlatforms(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}
