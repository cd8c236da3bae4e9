package dispatch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// maxPayload is the size of the largest payload that [ReadPayload] takes.
const maxPayload = 64 << 20

const (
	// silence is how long a client may send nothing, and readTime how long it may take in all.
	silence  = 1500 * time.Millisecond
	readTime = 10 * time.Second

	lead = "\uFEFF \t\r\n"
)

// ReadPayload reads one JSON object and returns at its closing brace, since
// some clients keep stdin open. If r ends or stays silent before sending
// anything, the payload is empty. One over 64 MiB is an error. Whether it is
// valid is for the adapter to say.
func ReadPayload(r io.Reader) ([]byte, error) {
	var payload []byte
	watched := &watchedReader{Reader: r}
	done := make(chan error, 1)
	go func() {
		done <- safely(func() (err error) {
			payload, err = readObject(watched)
			return err
		})
	}()
	for began, before := time.Now(), int64(0); ; {
		select {
		case err := <-done:
			return payload, err
		case <-time.After(silence):
		}
		received := watched.received.Load()
		silent := watched.waiting.Load() && received == before
		if silent && received == 0 {
			return nil, nil
		}
		if silent || time.Since(began) > readTime {
			return nil, fmt.Errorf("the payload stalled after %d bytes", received)
		}
		before = received
	}
}

// watchedReader tells a silent client from an ao that is slow on a busy machine.
type watchedReader struct {
	io.Reader
	received atomic.Int64
	waiting  atomic.Bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.waiting.Store(true)
	n, err := w.Reader.Read(p)
	w.waiting.Store(false)
	w.received.Add(int64(n))
	return n, err
}

func readObject(r io.Reader) ([]byte, error) {
	data := make([]byte, 0, 4<<10)
	var scan scanner
	for {
		if len(data) == cap(data) {
			// Large steps copy little, and pages that are never filled cost nothing.
			data = append(make([]byte, 0, min(16*len(data), maxPayload+1)), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		end, bad := scan.advance(data)
		switch {
		case bad != nil:
			return nil, bad
		case len(data) > maxPayload && (end == 0 || end > maxPayload):
			return nil, fmt.Errorf("the payload is over the limit of %d MiB", maxPayload>>20)
		case end > 0:
			return slices.Clip(bytes.TrimLeft(data[:end], lead)), nil
		case errors.Is(err, io.EOF) && scan.depth == 0:
			return nil, nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("the payload is cut short after %d bytes", len(data))
		case err != nil:
			return nil, err
		}
	}
}

// scanner finds where an object ends. It leaps over strings, which are nearly
// all of a large payload; encoding/json would step through them twice.
type scanner struct {
	at, depth int
	inString  bool
}

// advance goes on through data, and returns the object's end or else 0.
func (s *scanner) advance(data []byte) (int, error) {
	for s.at < len(data) {
		if s.inString {
			s.skipString(data)
			continue
		}
		c := data[s.at]
		s.at++
		switch {
		case c == '{':
			s.depth++
		case s.depth == 0:
			if bytes.IndexByte([]byte(lead), c) < 0 {
				return 0, errors.New("the payload is not a JSON object")
			}
		case c == '"':
			s.inString = true
		case c == '}':
			if s.depth--; s.depth == 0 {
				return s.at, nil
			}
		}
	}
	return 0, nil
}

func (s *scanner) skipString(data []byte) {
	i := bytes.IndexByte(data[s.at:], '"')
	if i < 0 {
		s.at = len(data)
		return
	}
	quote := s.at + i
	backslashes := 0
	for data[quote-1-backslashes] == '\\' {
		backslashes++
	}
	s.at, s.inString = quote+1, backslashes%2 == 1
}
