package state

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"strings"

	"loopgate/specs"
)

// sealedLead starts an encrypted value. No value that a user can write holds a NUL.
const sealedLead = "\x00sealed:"

func sealer(key []byte) cipher.AEAD {
	derived := sha256.Sum256(append([]byte("env\x00"), key...))
	block, _ := aes.NewCipher(derived[:]) // neither can fail with a key of this size
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// Seal encrypts the secrets of env with the journal key, so that a run can freeze them in a journal that is passed around.
func (s *Store) Seal(env specs.Env) (specs.Env, error) {
	sealed := env.Masked()
	for name, value := range env {
		if sealed[name] == value {
			continue
		}
		key, err := s.ensureKey()
		if err != nil {
			return nil, err
		}
		sealed[name] = sealedLead + base64.StdEncoding.EncodeToString(sealer(key).Seal(nil, nil, []byte(value), nil))
	}
	return sealed, nil
}

// Unseal undoes Seal. A value from another clone's journal comes back empty; such a run can be read, but not driven.
func (s *Store) Unseal(env specs.Env) specs.Env {
	env = maps.Clone(env)
	for name, value := range env {
		if encoded, sealed := strings.CutPrefix(value, sealedLead); sealed {
			data, _ := base64.StdEncoding.DecodeString(encoded)
			plain, _ := sealer(s.readKey()).Open(nil, nil, data, nil)
			env[name] = string(plain)
		}
	}
	return env
}
