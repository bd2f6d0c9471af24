package main

import (
	"os"
	"testing"
)

func TestCommittedJSONIsCurrent(t *testing.T) {
	want, err := render()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../chart/files/dashboard.json"); err != nil || string(got) != want {
		t.Errorf("dashboard.json is out of date (%v): run make generate", err)
	}
}
