package state

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"
)

// ErrNewer means that a later release wrote the file.
var ErrNewer = errors.New("written by a newer loopgate; upgrade to open it")

var errUnsigned = errors.New("its signature does not match")

type envelope struct {
	Version int             `json:"v"`
	Seq     int             `json:"seq"`
	At      time.Time       `json:"at"`
	Type    string          `json:"type"`
	Data    json.RawMessage `json:"data"`
}

const macField = `,"mac":"`

// sign chains a line to the one before it. The first line is chained to the run's id.
func sign(key []byte, previous string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(previous))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Type is the event's name in the journal.
func (e Event) Type() string {
	for name, payload := range payloads {
		if reflect.TypeOf(payload) == reflect.TypeOf(e.Data) {
			return name
		}
	}
	return ""
}

// MarshalJSON gives the event as the journal has it, without the signature.
func (e Event) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(e.Data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{Version, e.Seq, e.At, e.Type(), data})
}

func encodeLine(e Event, key []byte, previous string) (line []byte, mac string, err error) {
	object, err := e.MarshalJSON()
	if err != nil {
		return nil, "", err
	}
	body := object[:len(object)-1]
	mac = sign(key, previous, body)
	return fmt.Appendf(body, "%s%s\"}\n", macField, mac), mac, nil
}

// decodeLine reads one line. Without a key, it cannot tell who wrote it.
func decodeLine(line, key []byte, previous string) (event Event, mac string, err error) {
	var raw struct {
		envelope
		MAC string `json:"mac"`
	}
	if err := json.Unmarshal(line, &raw); err != nil {
		return Event{}, "", errors.New("it is not a whole event")
	}
	body, signed := bytes.CutSuffix(bytes.TrimSpace(line), []byte(macField+raw.MAC+`"}`))
	if key != nil && (!signed || !hmac.Equal([]byte(raw.MAC), []byte(sign(key, previous, body)))) {
		return Event{}, "", errUnsigned
	}
	zero, known := payloads[raw.Type]
	if raw.Version > Version || !known {
		return Event{}, "", ErrNewer
	}
	payload := reflect.New(reflect.TypeOf(zero))
	if err := json.Unmarshal(raw.Data, payload.Interface()); err != nil {
		return Event{}, "", err
	}
	return Event{raw.Seq, raw.At, payload.Elem().Interface().(Payload)}, raw.MAC, nil
}
