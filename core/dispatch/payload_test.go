package dispatch

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestAnOpenStdinHoldsNothingUp(t *testing.T) {
	for sent, want := range map[string]struct {
		payload string
		fails   bool
		within  time.Duration
	}{
		"\uFEFF {\"a\":\"}\\\\\"}{": {payload: `{"a":"}\\"}`},
		"":                          {within: silence},
		`{"a":`:                     {fails: true, within: 2 * silence},
		"[1]":                       {fails: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			rest, open := io.Pipe()
			defer open.Close()
			began := time.Now()
			payload, err := ReadPayload(io.MultiReader(strings.NewReader(sent), rest))
			if string(payload) != want.payload || (err != nil) != want.fails || time.Since(began) > want.within {
				t.Errorf("%q: got %q, %v after %v", sent, payload, err, time.Since(began))
			}
		})
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAPayloadPastTheLimitIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := ReadPayload(io.MultiReader(strings.NewReader(`{"a":"`), endless('x')))
		if err == nil || !strings.Contains(err.Error(), "over the limit of 64 MiB") {
			t.Errorf("got %v", err)
		}
	})
}

func FuzzReadPayload(f *testing.F) {
	for _, seed := range []string{`{"a":["\"}",{"b":"\\"}]} x`, `{"`, " ", `"{}"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := ReadPayload(iotest.OneByteReader(bytes.NewReader(data)))
		var want json.RawMessage
		if json.NewDecoder(bytes.NewReader(data)).Decode(&want) == nil && want[0] == '{' && !bytes.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
